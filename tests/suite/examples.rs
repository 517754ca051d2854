//! `--example`, and what the examples of search print.

use crate::command::{output_of, project, run};

fn example(args: &[&str]) -> String {
    let outcome = run(&[&["--example"], args].concat());
    assert!(outcome.status == Some(0) && outcome.stderr.is_empty(), "{outcome:#?}");
    outcome.stdout
}

fn refusal(args: &[&str], status: i32) -> String {
    let outcome = run(&[&["--example"], args].concat());
    assert!(outcome.status == Some(status) && outcome.stdout.is_empty(), "{outcome:#?}");
    outcome.stderr
}

#[test]
fn every_file_is_listed_with_its_first_line() {
    let listing = example(&[]);
    let files: Vec<_> = std::fs::read_dir(project("scheme/examples")).unwrap().collect();
    assert_eq!(listing.lines().count(), files.len());
    for path in files.into_iter().map(|entry| entry.unwrap().path()) {
        let (name, text) = (path.file_stem().unwrap(), std::fs::read_to_string(&path).unwrap());
        let description = text.lines().next().unwrap().strip_prefix(";; ").unwrap();
        let mut entries = listing.lines().map(|line| line.split_once(' ').unwrap());
        assert!(entries.any(|(listed, rest)| listed == name && rest.trim() == description));
    }
}

#[test]
fn an_unknown_name_is_wrong_usage() {
    let message = refusal(&["einstien"], 2);
    assert!(message.contains("'einstien'") && message.contains("einstein,"), "{message}");
    refusal(&["-e", "1"], 2);
}

#[test]
fn arguments_reach_the_example_as_they_are() {
    assert!(refusal(&["queens", "-", "--help"], 1).contains(r#"("-" "--help")"#));
}

const STREET: &str = r"  _________     _________     _________     _________     _________
 /         \   /         \   /         \   /         \   /         \
/___________\ /___________\ /___________\ /___________\ /___________\
| yellow    | | blue      | | red       | | green     | | white     |
| Norwegian | | Dane      | | Brit      | | German    | | Swede     |
| water     | | tea       | | milk      | | coffee    | | beer      |
| Dunhill   | | Marlboro  | | PallMall  | | Rothmans  | | Winfield  |
| cats      | | horses    | | birds     | | fish      | | dogs      |
|___________| |___________| |___________| |___________| |___________|

The German keeps the fish.
";

/// What the example prints, and how often the built-in search fails meanwhile.
fn with_failures(name: &str) -> (String, u64) {
    let text = std::fs::read_to_string(project(&format!("scheme/examples/{name}.scm"))).unwrap();
    let output = output_of(&(text + "(display (cdr (assq 'failures (search-statistics))))"));
    let (printed, failures) = output.split_at(output.rfind('\n').unwrap() + 1);
    (printed.into(), failures.parse().unwrap())
}

#[test]
fn einstein_picks_first_and_is_quick() {
    assert_eq!(example(&["einstein"]), STREET);
    assert!((1..100_000).contains(&with_failures("einstein").1));
}

#[test]
fn einstein_callcc_needs_no_built_in_search() {
    assert_eq!(with_failures("einstein-callcc"), (STREET.into(), 0));
}

#[test]
fn queens() {
    assert!(example(&["queens"]).ends_with("Solutions for a board of 8: 92\n"));
    assert_eq!(
        example(&["queens", "4"]),
        ". Q . .\n. . . Q\nQ . . .\n. . Q .\nSolutions for a board of 4: 2\n"
    );
    assert_eq!(example(&["queens", "3"]), "Solutions for a board of 3: 0\n");
}

#[test]
fn sudoku() {
    let solved = example(&["sudoku"]);
    assert_eq!(
        solved.chars().filter(char::is_ascii_digit).collect::<String>(),
        "293681745576924381184573926735296418842137659619845237957312864421768593368459172"
    );
    assert!(solved.starts_with("2 9 3 | 6 8 1 | 7 4 5\n") && solved.ends_with("only solution.\n"));
    assert!(example(&["sudoku", &".".repeat(81)]).ends_with("other solutions too.\n"));
    assert_eq!(example(&["sudoku", "11", &"0".repeat(79)]), "There is no solution.\n");
    assert!(refusal(&["sudoku", "123"], 1).contains("81 digits"));
}

#[test]
fn send_more_money() {
    assert_eq!(
        example(&["send-more-money"]),
        "   SEND      9567\n+  MORE   +  1085\n-------   -------\n  MONEY     10652\n"
    );
}

#[test]
fn map_colouring() {
    assert_eq!(
        example(&["map-colouring"]),
        "green: Brazil, Chile, Ecuador
blue: Argentina, Peru, Venezuela, Suriname
yellow: Bolivia, Uruguay, Colombia, Guyana, French-Guiana
red: Paraguay
It takes 4 colours, and there are 9216 ways to use them.
"
    );
}

#[test]
fn parser() {
    assert!(example(&["parser"]).ends_with("Readings: 5\n"));
    assert_eq!(
        example(&["parser", "The dog saw", "a", "saw on the old boat"]),
        "((the dog) ((saw (a saw)) (on (the old boat))))
((the dog) (saw ((a saw) (on (the old boat)))))
Readings: 2
"
    );
    assert!(example(&["parser", "dog"]).starts_with("Readings: 0\nThe words"));
}

#[test]
fn knapsack() {
    assert_eq!(
        example(&["knapsack"]),
        "Pack (water food sleeping-bag coat map torch).
That weighs 15 kg and is worth 172.
The search met 234 dead ends; there are 4096 ways to pack.
"
    );
}
