//! Every lesson's examples and solutions, wrong answers, and lessons from files.

use crate::command::{Outcome, ambit, finish, project, run, scratch};

struct Lesson {
    number: String,
    text: String,
}

impl Lesson {
    /// Every file in `scheme/lessons`, with the number that `--learn` lists its title under.
    fn all() -> Vec<Lesson> {
        let listing = run(&["--learn"]).stdout;
        let lesson = |entry: std::io::Result<std::fs::DirEntry>| {
            let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
            let title = text.lines().find_map(|line| line.strip_prefix("# ")).unwrap();
            let number = listing.lines().find_map(|line| line.strip_suffix(title)).expect(title);
            Lesson { number: number.trim().into(), text }
        };
        std::fs::read_dir(project("scheme/lessons")).unwrap().map(lesson).collect()
    }

    /// What follows `kind` in each of its blocks.
    fn blocks(&self, kind: &str) -> Vec<&str> {
        self.text.split("```").filter_map(|block| block.strip_prefix(kind)).collect()
    }

    fn take(&self, typed: &str) -> Outcome {
        learn(&self.number, typed)
    }
}

/// Under GC stress, the longer searches would take hours.
fn learn(lesson: &str, typed: &str) -> Outcome {
    finish(ambit(&["--learn", lesson]).env_remove("AMBIT_GC_STRESS"), typed)
}

#[test]
fn solutions_pass_and_examples_print_what_the_file_says() {
    let lessons = Lesson::all();
    assert_eq!(lessons.len(), 9);
    for lesson in lessons {
        let solutions = lesson.blocks("solution");
        let Outcome { status, stdout, stderr } = lesson.take(&solutions.concat());
        assert_eq!((status, stderr.as_str()), (Some(0), ""), "{stdout}");
        assert_eq!(stdout.matches("Right!").count(), solutions.len(), "{stdout}");
        assert!(stdout.contains("the end of the lesson"));
        for exchange in lesson.blocks("example").into_iter().flat_map(|it| it.split("\n> ")) {
            assert!(
                stdout.contains(&format!("{}\n", exchange.trim_end())),
                "{exchange}\nis not in\n{stdout}"
            );
        }
    }
}

#[test]
fn every_exercise_refuses_a_stub_and_can_be_skipped() {
    for lesson in Lesson::all() {
        let names = lesson.blocks("exercise ").into_iter().map(|it| it.lines().next().unwrap());
        let typed: Vec<_> =
            names.map(|name| format!("(define ({name} . any) 1)\n,hint\n,skip\n")).collect();
        let stdout = lesson.take(&typed.concat()).stdout;
        assert_eq!(stdout.matches("Not yet.").count(), typed.len(), "{stdout}");
        assert!(stdout.contains("the end of the lesson"));
        assert!(!stdout.contains("Right!") && !stdout.contains("has no hint"));
    }
}

#[test]
fn answers_that_miss_the_point_are_refused() {
    let cases = [
        ("1", 0, "(define guess 315)", "gives #f, but should give #t"),
        ("1", 2, "(define (product l) (apply * l))", "Nothing may be multiplied"),
        ("2", 0, "(define (double n) (* 2 n))", "gives 9, but should give 8"),
        (
            "4",
            1,
            "(define-syntax my-amb (syntax-rules () ((_ x ...) (choose (list x ...)))))",
            "may never end",
        ),
        ("6", 0, "(define code slow-code)", "straight after the last choice"),
        ("6", 1, "(define queens slow-queens)", "before you choose the next"),
        ("7", 1, "(define (shortest-route n) (one-solution (route n)))", "may never end"),
        ("9", 2, "(define fast-ways ways)", "No search could count this high"),
    ];
    for (lesson, skipped, answer, verdict) in cases {
        let stdout = learn(lesson, &(",skip\n".repeat(skipped) + answer)).stdout;
        assert!(stdout.contains(verdict) && !stdout.contains("Right!"), "{stdout}");
    }
}

fn learn_from(test: &str, text: &str, typed: &str) -> Outcome {
    let path = scratch(test).join("lesson.md");
    std::fs::write(&path, text).unwrap();
    learn(path.to_str().unwrap(), typed)
}

#[test]
fn the_manuals_own_lesson_works_from_a_file() {
    let manual = std::fs::read_to_string(project("docs/lessons.md")).unwrap();
    let text = manual
        .split("````")
        .nth(1)
        .unwrap()
        .strip_prefix("markdown\n")
        .unwrap()
        .replace('\n', "\r\n");
    let typed = "(define (cube n) (* n (helper n)))\n(define helper square)\n,task\n,solution\n,check\n,hint";
    let Outcome { stdout, stderr, .. } = learn_from("own-lesson", &text, typed);
    let mut rest = stdout.as_str();
    for part in
        ["Powers", "> (square 4)\n16", "ends in an error", "Your turn", "(* n n n)", "Right!"]
    {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("{part} is not next in {stdout}")).1;
    }
    assert!(stderr.contains("`helper` is not defined") && stderr.contains("no command ,hint"));
}

#[test]
fn a_faulty_lesson_is_refused_at_its_line() {
    let cases = [
        ("", "not a lesson"),
        ("<!-- ambit lesson 2 -->", "does not know"),
        ("<!-- ambit lesson 1 -->\n```example\n> 1", "never closed"),
        ("<!-- ambit lesson 1 -->\n```example\n> (f\n```", "never closed"),
        ("<!-- ambit lesson 1 -->\n```example\n1\n```", "must start with an input"),
        ("<!-- ambit lesson 1 -->\n```quiz\n```", "expected setup"),
        ("<!-- ambit lesson 1 -->\n```hint\n```", "must follow an exercise"),
        ("<!-- ambit lesson 1 -->\n```exercise f\n```", "needs a check"),
    ];
    for (text, message) in cases {
        let outcome = learn_from("faulty-lesson", text, "1");
        assert!(outcome.stderr.contains(message) && outcome.stdout.is_empty(), "{outcome:#?}");
        assert!(!text.contains('\n') || outcome.stderr.contains(":2:1"), "{outcome:#?}");
        assert_eq!(outcome.status, Some(1));
    }
    assert_eq!(run(&["--learn", "10"]).status, Some(2));
}
