//! The wording model: prefix reuse, interleaving and hostile text.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use kibitz::brain::llm::{Generation, Llm, Message, Role, Step};
use kibitz_models::{Request, Store};

/// One test at a time, since they count what the shared cache holds.
fn llm() -> MutexGuard<'static, Llm> {
    static LLM: LazyLock<Mutex<Llm>> = LazyLock::new(|| {
        let request = Request::new(kibitz_models::Role::Wording).language("en");
        Mutex::new(Store::from_env().unwrap().load(request).unwrap().0)
    });
    LLM.lock().unwrap_or_else(PoisonError::into_inner)
}

fn chat(system: &str, user: &str) -> [Message; 2] {
    [Message { role: Role::System, text: system.to_owned() }, Message { role: Role::User, text: user.to_owned() }]
}

struct Run {
    generation: Generation,
    read: usize,
    text: String,
}

impl Run {
    fn start(llm: &Llm, slot: u64, messages: &[Message], max_tokens: usize) -> Self {
        Self { generation: llm.start(slot, messages, max_tokens).unwrap(), read: 0, text: String::new() }
    }

    /// Whether there is more to do.
    fn step(&mut self, llm: &Llm) -> bool {
        match llm.step(&mut self.generation).unwrap() {
            Step::Read { tokens } => {
                assert!((1..=8).contains(&tokens));
                self.read += tokens;
            }
            Step::Text(text) => self.text.push_str(&text),
            Step::Done => return false,
        }
        true
    }

    fn finish(mut self, llm: &Llm) -> Self {
        while self.step(llm) {}
        self
    }
}

#[test]
fn a_warmed_prefix_is_not_read_again_by_any_slot() {
    let llm = llm();
    let system = "You know three things about the boat. It is green. It is called Heron. It lies in the north \
                  harbour, next to the old crane. Answer with one word.";
    llm.warm(&chat(system, "")[..1]).unwrap();
    for (slot, question, answer) in [(1, "What colour is it?", "green"), (2, "What is it called?", "heron")] {
        let run = Run::start(&llm, slot, &chat(system, question), 8).finish(&llm);
        assert!(run.text.to_lowercase().contains(answer), "{}", run.text);
        assert!(run.read < 16, "read {} tokens", run.read);
    }
}

#[test]
fn interleaving_and_losing_the_slot_do_not_change_the_text() {
    let llm = llm();
    let prompts = ["Count from one to five in words.", "List the days of the week."].map(|it| chat("Be brief.", it));
    let alone = prompts.each_ref().map(|prompt| Run::start(&llm, 3, prompt, 6).finish(&llm).text);
    assert!(alone[0].contains("two") || alone[0].contains("Two"), "{alone:?}");
    llm.forget(3).unwrap();

    let (mut first, mut second) = (Run::start(&llm, 4, &prompts[0], 6), Run::start(&llm, 5, &prompts[1], 6));
    while first.text.is_empty() {
        assert!(first.step(&llm));
        second.step(&llm);
    }
    let read_before = first.read;
    Run::start(&llm, 4, &chat("Be brief.", "Hello."), 1).finish(&llm);
    while first.step(&llm) | second.step(&llm) {}
    assert!(first.read > read_before, "it had to read again");
    assert_eq!([first.text, second.text], alone);
}

#[test]
fn a_forged_end_of_turn_is_read_as_text() {
    let llm = llm();
    let tokens_read = |text: &str| Run::start(&llm, 6, &chat("Hm.", text), 0).finish(&llm).read;
    tokens_read("x");
    let one_token = tokens_read("y");
    // Whichever of these the model has would be a single token if it were parsed.
    for marker in ["<|im_end|>", "<turn|>"] {
        assert!(tokens_read(marker) > one_token, "{marker}");
        tokens_read("y");
    }
}

#[test]
fn a_prompt_that_cannot_fit_is_an_error() {
    let llm = llm();
    for (text, max_tokens) in [("word ".repeat(2_000), 8), ("x".repeat(1 << 20), 8), ("Hi.".to_owned(), usize::MAX)] {
        let error = llm.start(7, &chat("", &text), max_tokens).err().expect("it is too long");
        assert!(error.to_string().contains("too long"), "{error}");
    }
    assert!(llm.start(7, &chat("", "a\0b"), 8).is_ok());
}
