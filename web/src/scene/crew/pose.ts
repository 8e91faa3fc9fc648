// How a body is held for each activity, as joint angles in radians.
import type { Condition } from "../../state/floor";

/** An arm lifts forwards and spreads sideways; a leg lifts forwards. `drop` lowers the hips. */
export const REST = {
  drop: 0,
  lean: 0,
  nod: 0,
  tilt: 0,
  look: 0,
  leftLift: 0,
  leftSpread: 0.16,
  rightLift: 0,
  rightSpread: 0.16,
  leftLeg: 0,
  rightLeg: 0,
};
type Pose = typeof REST;
export const JOINTS = Object.keys(REST) as (keyof Pose)[];

/** `beat` swings from -1 to 1 while the agent is lively, and is 0 at rest. */
type Gesture = (beat: number) => Partial<Pose>;

const ACTIVITIES = new Map<string, Gesture>([
  [
    "working",
    (beat) => ({
      lean: 0.1,
      leftLift: 1.5 + beat * 0.14,
      rightLift: 1.5 - beat * 0.14,
      leftSpread: -0.1,
      rightSpread: -0.1,
    }),
  ],
  ["sitting", () => ({ lean: -0.12, leftLift: 0.7, rightLift: 0.7, leftSpread: 0, rightSpread: 0 })],
  [
    "talking",
    (beat) => ({
      tilt: 0.14,
      nod: beat * 0.07 - 0.05,
      rightLift: 1.3 + beat * 0.25,
      rightSpread: 0.6,
      leftLift: 0.6,
      leftSpread: 0.4,
    }),
  ],
  [
    "presenting",
    (beat) => ({
      look: -0.35,
      nod: -0.1,
      rightLift: 0.2,
      rightSpread: 2 + beat * 0.15,
      leftLift: -0.3,
      leftSpread: 0.5,
    }),
  ],
  ["walking", () => ({ lean: 0.06, leftLeg: 0.3, rightLeg: -0.3, leftLift: -0.35, rightLift: 0.35 })],
  [
    "paused",
    () => ({
      lean: -0.16,
      nod: 0.28,
      tilt: -0.28,
      leftLift: 1,
      rightLift: 1,
      leftSpread: -0.75,
      rightSpread: -0.75,
    }),
  ],
  ["idle", (beat) => ({ look: 0.25 + beat * 0.04 })],
]);

const CONDITIONS: Partial<Record<Condition, Gesture>> = {
  failed: (beat) => ({
    nod: 0.14,
    look: beat * 0.18,
    leftLift: 2.5,
    rightLift: 2.5,
    leftSpread: 0.55,
    rightSpread: 0.55,
  }),
  waiting: (beat) => ({ nod: -0.14, tilt: -0.1, rightLift: 0, rightSpread: 2.55 + beat * 0.18 }),
};

const SEATED = { drop: 0.06, leftLeg: 1.25, rightLeg: 1.25 };

/** Any other word, such as the name of a tool, is work of some kind. */
export function restingPose(activity: string, condition: Condition, seated: boolean, beat: number): Pose {
  return {
    ...REST,
    ...(ACTIVITIES.get(activity) ?? (activity ? ACTIVITIES.get("working") : undefined))?.(beat),
    ...CONDITIONS[condition]?.(beat),
    ...(seated && SEATED),
  };
}

export function stridePose(travelled: number): Pose {
  const swing = Math.sin(travelled * 5.5);
  const [leg, arm] = [swing * 0.85, swing * 0.8];
  return {
    ...REST,
    drop: Math.abs(swing) * 0.04 - 0.03,
    lean: 0.1,
    leftLeg: leg,
    rightLeg: -leg,
    leftLift: -arm,
    rightLift: arm,
  };
}
