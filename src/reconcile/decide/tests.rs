//! Each row is `SITUATION | DESIRED | RECORDED | ACTUAL | DECISION`.
//!
//! Contents are single words, and `-` is nothing. A record may be `adopted`, a `seed`, or only in
//! the `ledger`. The slot is a file of the installed package `p`, unless the situation differs.

use super::*;
use crate::base::disk::Blob;
use crate::base::text;
use crate::model::output::Origin;
use crate::model::place::Place;
use crate::project::lock::Lock;
use crate::render::exclude::Excludes;

const CONTENTS: [&str; 3] = ["old", "new", "mine"];
const OTHER_FILE: &str = ".claude/rules/a.md/other.md";

fn hash(content: &str) -> String {
    text::hash(content.as_bytes())
}

fn slot_for(situation: &[&str]) -> Slot {
    let place = if situation.contains(&"hook") {
        Place::item(&["hooks", "Stop"], "id")
    } else if situation.contains(&"setting") {
        Place::key(&["model"])
    } else {
        return RelPath::known(".claude/rules/a.md").into();
    };
    Slot {
        path: RelPath::known(".claude/settings.json"),
        place: Some(place),
    }
}

fn output(slot: Slot, cell: &[&str]) -> Output {
    let blob = Blob::from(cell[0].to_owned());
    let content = if cell.contains(&"seed") {
        Content::Seed(blob.into())
    } else {
        Content::File(blob.into())
    };
    let origin = Origin {
        package: Some("p".into()),
        ..Origin::default()
    };
    Output {
        slot,
        content,
        origin: origin.into(),
    }
}

fn desired(slot: &Slot, situation: &[&str], cell: &[&str]) -> Desired {
    let mut desired = Desired::default();
    if situation.contains(&"leaving") {
        return desired;
    }
    let unrelated = Slot::from(RelPath::known(".claude/rules/b.md"));
    let unrelated_output = output(unrelated.clone(), &["new"]);
    desired.outputs.insert(unrelated, unrelated_output);
    if cell != ["-"] {
        let wanted = output(slot.clone(), cell);
        desired.outputs.insert(slot.clone(), wanted);
    }
    if !situation.contains(&"uninstalled") {
        desired.packages.insert("p".into(), "source".into());
    }
    if situation.contains(&"disabled") {
        desired.disabled.insert("p".into());
    }
    if situation.contains(&"excluded") {
        desired.excludes = Excludes::new(&[slot.to_string()]).unwrap();
    }
    desired
}

fn record(cell: &[&str]) -> Record {
    Record {
        package: Some("p".into()),
        hash: hash(cell[0]),
        seed: cell.contains(&"seed"),
        adopted: cell.contains(&"adopted"),
        ..Record::default()
    }
}

fn recorded(slot: &Slot, cell: &[&str]) -> Recorded {
    let mut lock = Lock::default();
    let mut interrupted = Lock::default();
    lock.insert(RelPath::known(OTHER_FILE).into(), record(&["old"]));
    if cell.contains(&"ledger") {
        interrupted.insert(slot.clone(), record(cell));
    } else if cell != ["-"] {
        lock.insert(slot.clone(), record(cell));
    }
    Recorded {
        lock: Some(lock.into()),
        ledger: vec![interrupted],
    }
}

fn seen(cell: &[&str]) -> Seen {
    match cell[0] {
        "-" => Seen::Absent,
        "foreign" => Seen::Foreign,
        "linked" => Seen::Linked,
        "behind" => Seen::Behind(vec![RelPath::known(OTHER_FILE)]),
        content => Seen::Content {
            hash: hash(content),
            empty: content == "empty",
            is_desired: false,
            runs_otherwise: cell.contains(&"unrunnable"),
        },
    }
}

fn options(slot: &Slot, situation: &[&str]) -> Options {
    let mut options = Options {
        force: situation.contains(&"force"),
        ..Options::default()
    };
    if situation.contains(&"replace") {
        options.replace.insert(slot.path.clone());
    }
    if situation.contains(&"arriving") {
        options.arriving.insert("p".into());
    }
    if situation.contains(&"out-of-scope") {
        options.only = Some([].into());
    }
    options
}

fn describe_record(record: &Record) -> String {
    let content = CONTENTS.iter().find(|word| hash(word) == record.hash);
    let adopted = if record.adopted { " adopted" } else { "" };
    let seed = if record.seed { " seed" } else { "" };
    format!("{}{adopted}{seed}", content.unwrap())
}

fn describe(decision: &Decision) -> String {
    match decision {
        Decision::Forget => "forget".into(),
        Decision::Remember(record) => format!("remember {}", describe_record(record)),
        Decision::Create(record) => format!("create {}", describe_record(record)),
        Decision::Update(state, record) => format!("update {state:?} {}", describe_record(record)),
        Decision::Delete(state) => format!("delete {state:?}"),
        Decision::Report(state, None) => format!("report {state:?}"),
        Decision::Report(state, Some(old)) => format!("report {state:?} {}", describe_record(old)),
    }
}

fn check(rows: &[&str]) {
    for row in rows {
        let cells: Vec<Vec<&str>> = row
            .split('|')
            .map(|cell| cell.split_whitespace().collect())
            .collect();
        let [situation, wanted, known, there, expected] = &cells[..] else {
            panic!("a row has five cells: {row}");
        };
        let slot = slot_for(situation);
        let mut actual = Actual::default();
        if let ["behind", other @ ..] = &there[..] {
            let other_slot = RelPath::known(OTHER_FILE).into();
            actual.slots.insert(other_slot, seen(other));
        }
        let comparison = Comparison {
            desired: &desired(&slot, situation, wanted),
            recorded: &recorded(&slot, known),
            actual: &actual,
            options: &options(&slot, situation),
        };
        let decision = comparison.decide(&slot, &seen(there));
        assert_eq!(describe(&decision), expected.join(" "), "{row}");
    }
}

#[test]
fn a_desired_slot_is_written_only_over_what_orchex_wrote() {
    check(&[
        "| new | -           | -              | create new",
        "| new | -           | empty          | create new",
        "| new | -           | new            | remember new",
        "| new | -           | mine           | report Conflict",
        "| new | -           | foreign        | report Conflict",
        "| new | new         | -              | create new",
        "| new | new         | empty          | create new",
        "| new | new         | new            | remember new",
        "| new | new         | new unrunnable | update Stale new",
        "| new | new         | mine           | report Edited new",
        "| new | old         | -              | create new",
        "| new | old         | old            | update Stale new",
        "| new | old         | new            | remember new",
        "| new | old         | mine           | report Conflict old",
        "| new | old ledger  | old            | update Stale new",
        "| new | old ledger  | mine           | report Conflict",
        "| new | old adopted | old            | update Stale new adopted",
        "| new | old adopted | -              | create new",
        "| new | -           | behind old     | create new",
        "| new | -           | behind mine    | report Conflict",
    ]);
}

#[test]
fn force_replaces_edits_and_nothing_foreign() {
    check(&[
        "force   | new | -   | mine        | update Conflict new",
        "force   | new | new | mine        | update Edited new",
        "replace | new | old | mine        | update Conflict new",
        "force   | new | -   | foreign     | report Conflict",
        "force   | new | -   | behind mine | create new",
        "force   | -   | old | mine        | delete Conflict",
        "replace | -   | old | mine        | delete Conflict",
        "force   | -   | old | foreign     | forget",
        "force   | -   | old | linked      | forget",
    ]);
}

#[test]
fn what_the_user_had_first_is_adopted() {
    check(&[
        "arriving | new | -           | new | remember new adopted",
        "arriving | new | old         | new | remember new",
        "arriving | new | new ledger  | new | remember new",
        "arriving | new | -           | -   | create new",
        "setting  | new | -           | new | remember new adopted",
        "hook     | new | -           | new | remember new",
        "         | new | new adopted | new | remember new adopted",
    ]);
}

#[test]
fn a_seed_is_written_once_and_goes_only_with_orchex() {
    check(&[
        "              | new seed | -                | -    | create new seed",
        "force         | new seed | -                | mine | forget",
        "              | new seed | old seed         | -    | remember old seed",
        "              | new seed | old seed         | old  | remember old seed",
        "force         | new seed | old seed         | mine | remember old seed",
        "              | -        | old seed         | old  | remember old seed",
        "              | -        | old seed         | mine | forget",
        "leaving       | -        | old seed         | old  | delete Orphaned",
        "leaving       | -        | old seed adopted | old  | remember old adopted seed",
        "leaving force | -        | old seed         | mine | forget",
    ]);
}

#[test]
fn an_unwanted_slot_is_deleted_only_while_it_is_ours() {
    check(&[
        "               | - | old        | old        | delete Orphaned",
        "uninstalled    | - | old        | old        | delete Orphaned",
        "leaving        | - | old        | old        | delete Orphaned",
        "excluded       | - | old        | old        | delete Orphaned",
        "hook disabled  | - | old        | old        | delete Orphaned",
        "               | - | old ledger | old        | delete Orphaned",
        "               | - | old        | empty      | delete Orphaned",
        "               | - | old        | mine       | report Conflict old",
        "leaving        | - | old        | mine       | report Conflict old",
        "excluded force | - | old        | mine       | forget",
        "excluded       | - | old        | empty      | forget",
        "force          | - | old ledger | mine       | forget",
        "               | - | old        | -          | forget",
        "               | - | old        | foreign    | forget",
        "               | - | old        | linked     | forget",
        "               | - | old        | behind old | forget",
    ]);
}

#[test]
fn an_adopted_slot_stays_unless_its_package_drops_it() {
    check(&[
        "uninstalled      | - | old adopted | old  | forget",
        "leaving          | - | old adopted | old  | forget",
        "setting          | - | old adopted | old  | forget",
        "hook uninstalled | - | old adopted | old  | forget",
        "hook disabled    | - | old adopted | old  | remember old adopted",
        "force            | - | old adopted | mine | forget",
        "                 | - | old adopted | old  | delete Orphaned",
        "hook             | - | old adopted | old  | delete Orphaned",
    ]);
}

#[test]
fn a_slot_out_of_scope_keeps_its_record() {
    check(&[
        "out-of-scope       | new | -          | -    | forget",
        "out-of-scope       | new | old        | old  | remember old",
        "out-of-scope force | new | old        | mine | remember old",
        "out-of-scope       | new | old ledger | old  | remember old",
        "out-of-scope       | -   | old        | old  | remember old",
    ]);
}
