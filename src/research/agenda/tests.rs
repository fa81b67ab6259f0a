use super::*;

const CLAIM: Option<char> = Some('c');

fn at(seconds: u64) -> Time {
    Time::from_secs(seconds)
}

fn search(terms: &str) -> Errand {
    let task = Task::Search { terms: terms.to_owned(), language: Language::ENGLISH };
    Errand { source: SourceKind::Wikipedia, task, fresh: false }
}

fn leads(titles: &[&str]) -> Vec<Lead> {
    let lead = |title: &&str| Lead {
        title: title.to_string(),
        address: format!("http://wiki/{title}"),
        language: Language::ENGLISH,
        date: None,
    };
    titles.iter().map(lead).collect()
}

fn names(due: &[(Id, Errand)]) -> Vec<String> {
    let name = |(_, errand): &(Id, Errand)| match &errand.task {
        Task::Search { terms, .. } => terms.clone(),
        Task::Read(lead) => format!("read {}", lead.title),
    };
    due.iter().map(name).collect()
}

#[test]
fn a_claim_jumps_the_queue_and_always_finds_a_free_place() {
    let mut agenda = Agenda::default();
    for (second, topic) in (0..).zip(["Oslo", "Lima", "Bern", "Riga"]) {
        agenda.want(at(second), search(topic), 1, None);
    }
    let out = agenda.due(at(4));
    assert_eq!(names(&out), ["Riga", "Bern"]);
    agenda.want(at(5), search("Oslo"), 1, CLAIM);
    assert_eq!(names(&agenda.due(at(5))), ["Oslo"]);
    assert!(agenda.may_bring('c', at(6)) && !agenda.may_bring('d', at(6)));
}

#[test]
fn nothing_is_searched_or_read_twice_until_it_has_expired() {
    let mut agenda = Agenda::default();
    ["Rhine", "rhine", "Rhine Gorge"].into_iter().for_each(|terms| agenda.want(at(0), search(terms), 1, CLAIM));
    let out = agenda.due(at(0));
    assert_eq!(names(&out), ["Rhine", "Rhine Gorge"]);
    out.iter().for_each(|(id, _)| agenda.done(at(1), *id, leads(&["Rhine", "Basel"])));
    let out = agenda.due(at(1));
    assert_eq!((names(&out), agenda.waiters(out[0].0)), (vec!["read Rhine".to_owned()], &['c'][..]));
    agenda.done(at(2), out[0].0, Vec::new());
    assert!(!agenda.may_bring('c', at(9)));

    agenda.want(at(3000), search("Rhine"), 2, None);
    assert_eq!(names(&agenda.due(at(3000))), ["read Basel"]);
    agenda.want(at(3700), search("Rhine"), 1, CLAIM);
    assert_eq!(names(&agenda.due(at(3700))), ["Rhine"]);
}

#[test]
fn a_question_about_the_present_is_not_served_from_older_searches() {
    let (mut agenda, fresh) = (Agenda::default(), Errand { fresh: true, ..search("Oslo") });
    let mut is_searched = |second, errand: &Errand| {
        agenda.want(at(second), errand.clone(), 1, CLAIM);
        agenda.due(at(second)).pop().map(|(id, _)| agenda.done(at(second), id, Vec::new())).is_some()
    };
    assert!(is_searched(0, &search("Oslo")) && is_searched(1, &fresh));
    assert!(!is_searched(200, &fresh) && is_searched(400, &fresh));
}

#[test]
fn retry_after_holds_back_one_source_and_stale_topics_are_dropped_meanwhile() {
    let mut agenda = Agenda::default();
    agenda.want(at(0), search("Oslo"), 1, CLAIM);
    let id = agenda.due(at(0))[0].0;
    agenda.failed(at(1), id, &Trouble::TooManyRequests { seconds: 40 });
    agenda.want(at(2), search("Lima"), 1, None);
    agenda.want(at(2), Errand { source: SourceKind::Kiwix, ..search("Bern") }, 1, None);
    assert_eq!(names(&agenda.due(at(2))), ["Bern"]);
    assert_eq!(agenda.deadline(at(2)), Some(at(41)));
    assert!(!agenda.may_bring('c', at(8)) && agenda.due(at(40)).is_empty());
    assert_eq!(names(&agenda.due(at(41))), ["Oslo"]);
}

#[test]
fn failures_back_off_further_each_time_and_then_give_up() {
    let (mut agenda, mut now, mut tries) = (Agenda::default(), at(0), Vec::new());
    agenda.want(now, search("Oslo"), 1, CLAIM);
    while let Some((id, _)) = agenda.due(now).pop() {
        tries.push(now.as_secs());
        agenda.failed(now, id, &Trouble::Forbidden);
        now = agenda.deadline(now).unwrap_or(now + at(60));
    }
    assert_eq!(tries, [0, 2, 6]);
    assert!(!agenda.may_bring('c', at(1000)));
}

#[test]
fn the_next_lead_stands_in_for_a_bad_page_at_once() {
    let mut agenda = Agenda::default();
    agenda.want(at(0), search("Oslo"), 1, CLAIM);
    let id = agenda.due(at(0))[0].0;
    agenda.done(at(0), id, leads(&["Empty", "Oslo"]));
    let id = agenda.due(at(0))[0].0;
    agenda.failed(at(1), id, &Trouble::PageWithoutText);
    assert_eq!(names(&agenda.due(at(1))), ["read Oslo"]);
}

#[test]
fn a_flood_keeps_the_claim_and_the_newest_and_a_settled_claim_is_let_go() {
    let mut agenda = Agenda::default();
    agenda.want(at(0), search("claim"), 1, CLAIM);
    (0..500).for_each(|number| agenda.want(Time::from_millis(number), search(&format!("topic {number}")), 1, None));
    assert_eq!(agenda.entries.len(), MAX_QUEUED);
    assert!(agenda.may_bring('c', at(9)));
    agenda.release('c');
    assert_eq!(names(&agenda.due(at(1))), ["topic 499", "topic 498"]);
}
