//! A room for each project, with as many desks as its runs need.

use serde_json::{Value, json};

const DESKS_A_ROW: usize = 3;
const ROOMS_A_BAND: usize = 4;
const WIDTH: usize = 2 * DESKS_A_ROW + 1;
const CORRIDOR: usize = 2;
const COLORS: [&str; 6] = ["#6386ad", "#549a90", "#d98f7e", "#9d8bbd", "#dba758", "#5b8a9a"];

struct Room {
    project: String,
    /// Who sits at each.
    desks: Vec<Option<String>>,
}

impl Room {
    fn height(&self) -> usize {
        2 * self.desks.len() / DESKS_A_ROW + 3
    }
}

#[derive(Default)]
pub struct Rooms(Vec<Room>);

impl Rooms {
    pub fn seat(&mut self, agent: &str, project: &str) {
        let at = self.0.iter().position(|room| room.project == project).unwrap_or_else(|| {
            self.0.push(Room { project: project.to_owned(), desks: Vec::new() });
            self.0.len() - 1
        });
        let desks = &mut self.0[at].desks;
        let free = desks.iter().position(Option::is_none).unwrap_or(desks.len());
        desks.resize(desks.len().max((free + 1).next_multiple_of(DESKS_A_ROW)), None);
        desks[free] = Some(agent.to_owned());
    }

    pub fn free(&mut self, agent: &str) {
        for Room { desks, .. } in &mut self.0 {
            desks.iter_mut().for_each(|desk| _ = desk.take_if(|sitter| sitter == agent));
            let used = desks.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
            desks.truncate(used.next_multiple_of(DESKS_A_ROW));
        }
        self.0.retain(|room| !room.desks.is_empty());
    }

    /// The layout, and each agent's cell in it.
    pub fn plan(&self) -> (Value, Vec<(&str, Value)>) {
        let (mut rooms, mut furniture, mut cells, mut top) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for band in self.0.chunks(ROOMS_A_BAND) {
            let height = band.iter().map(Room::height).max().unwrap_or_default();
            for (room, left) in band.iter().zip((0..).step_by(WIDTH)) {
                let color = COLORS[rooms.len() % COLORS.len()];
                rooms.push(json!({
                    "name": room.project, "kind": "engineering", "color": color, "door": "south",
                    "x": left, "y": top, "w": WIDTH, "h": height,
                }));
                for (n, sitter) in room.desks.iter().enumerate() {
                    let (x, y) = (left + 1 + 2 * (n % DESKS_A_ROW), top + 2 + 2 * (n / DESKS_A_ROW));
                    furniture.push(json!({ "id": format!("{x},{y}"), "kind": "desk", "x": x, "y": y }));
                    cells.extend(sitter.as_deref().map(|agent| (agent, json!({ "x": x, "y": y }))));
                }
            }
            top += height + CORRIDOR;
        }
        if rooms.is_empty() {
            top = 5 + CORRIDOR;
            rooms.push(json!({ "name": "No runs", "kind": "lounge", "door": "south", "w": WIDTH, "h": 5 }));
        }
        let cols = WIDTH * rooms.len().min(ROOMS_A_BAND);
        (json!({ "cols": cols, "rows": top, "rooms": rooms, "furniture": furniture }), cells)
    }
}
