//! The console examples in docs/cli.md, as they stand there. They use the default preset.

use std::fs;

use crate::{Folder, finished, repository};

#[test]
fn the_manual_shows_what_the_command_prints() {
    let (folder, manual) =
        (Folder::new(), fs::read_to_string(repository().join("docs/cli.md")).unwrap());
    let examples =
        manual.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let calls: Vec<_> = examples.flat_map(|example| example.split("$ ").skip(1)).collect();
    assert!(calls.len() >= 10);
    for (line, shown) in calls.into_iter().map(|call| call.split_once('\n').unwrap()) {
        let printed = finished(folder.shell(&format!("{line} 2>&1")).output().unwrap(), 0).0;
        assert_eq!(printed.lines().count(), shown.lines().count(), "{line}\n{printed}");
        for (printed, shown) in printed.lines().zip(shown.lines()) {
            let agrees = shown
                .strip_suffix('…')
                .map_or(printed == shown, |start| printed.starts_with(start));
            assert!(agrees, "{line}\n{printed}");
        }
    }
}
