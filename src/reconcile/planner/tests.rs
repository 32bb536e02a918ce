use super::*;
use crate::base::decode::Text;
use crate::model::output::{Content, Origin, Output};
use crate::reconcile::observe::Seen;

const RULE: &str = ".claude/rules/a.md";
const DRAFT: &str = ".claude/facets/a.md";
const LEFTOVER: &str = ".claude/old.md";

/// The plan for one missing output and one draft, in a project with no lock.
fn plan_for(goal: &Goal, output: Output, mut actual: Actual) -> Plan {
    let mut desired = Desired::default();
    if *goal != Goal::Leave {
        actual.slots.insert(output.slot.clone(), Seen::Absent);
        desired.outputs.insert(output.slot.clone(), output);
    }
    let request = Request {
        goal,
        options: &Options::default(),
        desired: &desired,
        intent: &Intent::default(),
        intent_text: None,
        drafts: &[text_write(DRAFT, String::new())],
    };
    let recorded = Recorded {
        lock: None,
        ledger: Vec::new(),
    };
    plan(&request, &recorded, &actual).unwrap()
}

#[test]
fn each_goal_writes_in_an_order_that_a_rerun_can_finish() {
    let upgrade = Goal::Upgrade {
        leftovers: vec![RelPath::known(LEFTOVER)],
    };
    let rows: [(Goal, &[&str], &[&str]); 3] = [
        (Goal::Converge, &[DRAFT, INTENT, RULE, LOCK], &[]),
        (upgrade, &[DRAFT, RULE, LEFTOVER, INTENT, LOCK], &[LEFTOVER]),
        (Goal::Leave, &[DRAFT, LOCK, INTENT], &[LOCK, INTENT]),
    ];
    for (goal, order, deleted) in rows {
        let rule = Output {
            slot: RelPath::known(RULE).into(),
            content: Content::File(crate::base::disk::Blob::from(String::from("rule")).into()),
            origin: Origin::default().into(),
        };
        let actual = Actual {
            other_files: [INTENT, LOCK, LEFTOVER].map(RelPath::known).into(),
            ..Actual::default()
        };
        let plan = plan_for(&goal, rule, actual);

        let paths: Vec<&str> = plan.writes.iter().map(|write| &*write.path).collect();
        assert_eq!(paths, order);
        for write in &plan.writes {
            assert_eq!(write.data.is_none(), deleted.contains(&&*write.path));
            assert_eq!(write.backup, &*write.path == LEFTOVER);
        }
        assert_eq!(plan.removes_state, goal == Goal::Leave);
    }
}

#[test]
fn a_shared_file_is_saved_in_the_encoding_that_it_had() {
    let path = RelPath::known(".gitignore");
    let before = "\u{feff}target\n".as_bytes();
    let block = Output {
        slot: Slot {
            path: path.clone(),
            place: Some(Place::Block),
        },
        content: Content::Entry("ours\n".into()),
        origin: Origin::default().into(),
    };
    let mut actual = Actual::default();
    actual.documents.insert(path.clone(), Text::lossy(before));

    let plan = plan_for(&Goal::Converge, block, actual);
    let write = plan.writes.iter().find(|write| write.path == path).unwrap();
    assert!(write.holds_user_text);
    assert!(
        write
            .data
            .as_ref()
            .unwrap()
            .in_memory()
            .unwrap()
            .bytes
            .starts_with(before)
    );
}
