//! The coding agent's settings file: printed by default, and changed only when asked.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
};

use serde_json::Value;

use super::Laptop;
use crate::harness::App;

const THEIRS: &str = r#"{
    "zeta": 1.50,
    "env": { "NAME": "Zo\u00eb", "BIG": 12345678901234567890123 },
    "hooks": {
        "Stop": [
            {"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}
        ],
        "PreCompact": []
    },
    "alpha": "é"
}
"#;

struct Home {
    laptop: Laptop,
    file: PathBuf,
    _app: App,
}

impl Home {
    async fn new() -> Self {
        let _app = App::start().await;
        let laptop = Laptop::of(&_app.owner().await).await;
        fs::create_dir(laptop.home().join(".claude")).unwrap();
        Self { file: laptop.home().join(".claude/settings.json"), laptop, _app }
    }

    async fn after(&self, flag: &str, says: &str) -> String {
        self.laptop.start(&["hooks", flag]).says(says).await;
        fs::read_to_string(&self.file).unwrap()
    }
}

#[tokio::test]
async fn unless_it_is_asked_to_write_it_prints() {
    let home = Home::new().await;
    home.laptop.start(&["hooks"]).says("PermissionRequest").await;
    let printed = home.laptop.connect(&["hooks", "--print"]).output().await.unwrap().stdout;
    assert!(!home.file.exists());
    assert_eq!(home.after("--install", "Added").await.as_bytes(), printed);
    assert_eq!(home.after("--uninstall", "Took").await, "{}\n");
}

#[tokio::test]
async fn installing_keeps_the_rest_however_it_was_saved_and_can_be_repeated_and_undone() {
    let home = Home::new().await;
    let dotfile = home.laptop.home().join("my dotfile.json");
    symlink(&dotfile, &home.file).unwrap();
    for theirs in
        [THEIRS.to_owned(), format!("\u{feff}{}", THEIRS.replace('\n', "\r\n")), THEIRS.replace("    ", "\t")]
    {
        fs::write(&dotfile, &theirs).unwrap();
        fs::set_permissions(&dotfile, Permissions::from_mode(0o640)).unwrap();
        let installed = home.after("--install", "Added").await;
        let stop = &serde_json::from_str::<Value>(installed.trim_start_matches('\u{feff}')).unwrap()["hooks"]
            ["Stop"];
        assert!(
            stop[0]["hooks"][0]["command"] == "say done"
                && stop[1].to_string().contains("connect hook claude")
        );
        assert_eq!(home.after("--install", "already").await, installed);
        assert_eq!(home.after("--uninstall", "Took").await, theirs);
        assert!(
            home.file.is_symlink() && fs::metadata(&dotfile).unwrap().permissions().mode() & 0o777 == 0o640
        );
    }
}

#[tokio::test]
async fn the_hooks_of_a_program_that_has_moved_are_replaced_and_their_neighbours_stay() {
    let home = Home::new().await;
    let old = r#"{"hooks":{"Stop":[{"hooks":[{"command":"'/old/deskhand' connect hook claude"},{"command":"say done"}]}]}}"#;
    fs::write(&home.file, old).unwrap();
    let installed = home.after("--install", "Added").await;
    assert!(!installed.contains("/old/") && installed.contains("say done"), "{installed}");
}

#[tokio::test]
async fn a_file_that_cannot_be_understood_is_named_and_left_alone() {
    let home = Home::new().await;
    for (bytes, cause) in [
        (&b"{\n  // mine\n}"[..], "line 2"),
        (b"[]", "not a JSON object"),
        (br#"{"hooks": {"Stop": {}}}"#, "Stop are not a list"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
    ] {
        fs::write(&home.file, bytes).unwrap();
        let (status, complaint) = home.laptop.start(&["hooks", "--install"]).ends().await;
        assert!(
            status == Some(1) && complaint.contains("settings.json") && complaint.contains(cause),
            "{complaint}"
        );
        assert_eq!(fs::read(&home.file).unwrap(), bytes);
    }
}
