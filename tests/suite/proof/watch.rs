//! Keeps the secrets that a test has planted and all that came out, and looks for the one in the other.

use serde_json::Value;

use crate::harness::{Actor, document, text};

#[derive(Default)]
pub struct Watch {
    /// What each is, and its text.
    secrets: Vec<(String, String)>,
    /// Where each came from, and its text.
    outputs: Vec<(String, String)>,
}

impl Watch {
    pub fn plant(&mut self, what: &str, secret: &str) -> String {
        self.secrets.push((what.to_owned(), secret.to_owned()));
        secret.to_owned()
    }

    pub fn saw(&mut self, source: &str, output: impl AsRef<[u8]>) {
        self.outputs.push((source.to_owned(), String::from_utf8_lossy(output.as_ref()).into_owned()));
    }

    /// Keeps the headers and the body, whatever they are.
    pub async fn call(&mut self, by: &Actor, method: &str, path: &str, body: Option<Value>) -> u16 {
        let request = by.request(method, path);
        let response = body.iter().fold(request, |request, body| request.json(body)).send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), format!("{:?}", response.headers()));
        self.saw(&format!("{method} {path}"), headers + &response.text().await.unwrap());
        status
    }

    pub async fn post(&mut self, by: &Actor, path: &str, body: Value) -> u16 {
        self.call(by, "POST", path, Some(body)).await
    }

    /// Plants the secret in one field of the answer, and keeps the rest of the answer.
    pub async fn issue(&mut self, by: &Actor, path: &str, body: Value, field: &str) -> String {
        let answer = by.post(path, body).await.ok();
        let whole = text(&answer[field]);
        // Its end is the random part of a key, a JWT and a ticket's URL alike.
        let secret = self.plant(&format!("the {field} from {path}"), &whole[whole.len() - 32..]);
        self.saw(path, answer.to_string().replace(&secret, ""));
        whole
    }

    /// Every list and report, with each credential.
    pub async fn read_everything(&mut self, readers: &[Actor]) {
        let paths = document()["paths"].as_object().unwrap().iter();
        for (path, _) in paths.filter(|(path, item)| item.get("get").is_some() && !path.contains('{')) {
            for reader in readers {
                self.call(reader, "GET", path, None).await;
            }
        }
    }

    pub fn leaks(&self) -> Vec<String> {
        let leak = |(source, output): &(String, String), (what, secret): &(String, String)| {
            let line = output.lines().find(|line| line.contains(secret))?;
            let from = line.floor_char_boundary(line.find(secret)?.saturating_sub(200));
            Some(format!("{what} is in {source}: {:.300}", &line[from..]))
        };
        self.outputs
            .iter()
            .flat_map(|output| self.secrets.iter().filter_map(move |secret| leak(output, secret)))
            .collect()
    }

    pub fn has_seen(&self, source: &str, text: &str) -> bool {
        self.outputs.iter().any(|(from, output)| from.contains(source) && output.contains(text))
    }
}
