// Builds scenery from a few shapes, each drawn in one call however many of it there are.
import {
  BoxGeometry,
  type BufferGeometry,
  Color,
  type ColorRepresentation,
  CylinderGeometry,
  Euler,
  Group,
  IcosahedronGeometry,
  InstancedMesh,
  type Material,
  Matrix4,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Quaternion,
  Vector3,
} from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";

/** Width, height and depth; or the right, up and forward distance of a shape's underside from the origin. */
type Triple = readonly [number, number, number];

const matte = (): Material => new MeshLambertMaterial();
const SHAPES = {
  box: (): [BufferGeometry, Material] => [new BoxGeometry(), matte()],
  soft: (): [BufferGeometry, Material] => [new RoundedBoxGeometry(1, 1, 1, 1, 0.2), matte()],
  tube: (): [BufferGeometry, Material] => [new CylinderGeometry(0.5, 0.5, 1, 12), matte()],
  pot: (): [BufferGeometry, Material] => [new CylinderGeometry(0.5, 0.36, 1, 12), matte()],
  leaf: (): [BufferGeometry, Material] => [new IcosahedronGeometry(0.5, 1), matte()],
  glow: (): [BufferGeometry, Material] => [new BoxGeometry(), new MeshBasicMaterial()],
  shade: (): [BufferGeometry, Material] => [new CylinderGeometry(0.32, 0.5, 1, 12), new MeshBasicMaterial()],
  glass: (): [BufferGeometry, Material] => [
    new BoxGeometry(),
    new MeshBasicMaterial({ transparent: true, opacity: 0.2, depthWrite: false }),
  ],
};
type Shape = keyof typeof SHAPES;

export class Kit {
  private readonly placed = new Map<Shape, { matrix: Matrix4; color: ColorRepresentation }[]>();
  private readonly origin = new Matrix4();
  private seed = 0;

  /** Moves to where the next thing is built. Unturned, forward is south. */
  at(x: number, z: number, turn = 0): this {
    this.origin.makeRotationY(turn).setPosition(x, 0, z);
    this.seed = x * 12.9898 + z * 78.233;
    return this;
  }

  /** A number from 0 to 1 that depends only on the place, so a rebuilt office looks the same. */
  chance(): number {
    this.seed += 1.618;
    return Math.abs((Math.sin(this.seed) * 43758.5453) % 1);
  }

  pick<T>(options: readonly [T, ...T[]]): T {
    return options[Math.floor(this.chance() * options.length)] ?? options[0];
  }

  add(
    shape: Shape,
    size: Triple,
    [x, y, z]: Triple,
    color: ColorRepresentation,
    tilt: Triple = [0, 0, 0],
  ): this {
    const rotation = new Quaternion().setFromEuler(new Euler(...tilt, "YXZ"));
    const centre = new Vector3(0, size[1] / 2, 0).applyQuaternion(rotation).add({ x, y, z });
    const matrix = new Matrix4().compose(centre, rotation, new Vector3(...size)).premultiply(this.origin);
    const list = this.placed.get(shape) ?? [];
    list.push({ matrix, color });
    this.placed.set(shape, list);
    return this;
  }

  build(castsShadow: boolean): Group {
    const group = new Group();
    const tint = new Color();
    for (const [shape, list] of this.placed) {
      const mesh = new InstancedMesh(...SHAPES[shape](), list.length);
      list.forEach(({ matrix, color }, index) => {
        mesh.setMatrixAt(index, matrix);
        mesh.setColorAt(index, tint.set(color));
      });
      mesh.castShadow = castsShadow && shape !== "glass";
      mesh.receiveShadow = castsShadow;
      mesh.frustumCulled = false;
      group.add(mesh);
    }
    return group;
  }
}
