//! The HTML report: its size, and how it behaves in a browser.

use firstbad_tests::{Sandbox, json, optional};

use crate::browser::{Browser, Visit};
use crate::hostile::with_text;
use crate::samples::{HOSTILE, huge};
use crate::stories::{GIT_SEARCH, LAB};
use crate::{Report, has, with_results};

const WIDE: [u32; 2] = [1280, 720];
const NARROW: [u32; 2] = [360, 640];

/// The answers that lie wholly on the first screen, with nothing on top of them.
const ANSWERS_IN_VIEW: &str = "[...document.querySelectorAll('.answer .value')].filter(answer => {
    const box = answer.getBoundingClientRect();
    return box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth
        && answer.contains(document.elementFromPoint(box.left + 2, box.top + box.height / 2));
}).map(answer => answer.innerText)";
const FITS_ACROSS: &str =
    "document.documentElement.scrollWidth <= document.documentElement.clientWidth";

#[test]
fn the_page_loads_nothing_and_shows_the_culprit_at_once() {
    let Some(chromium) = optional("chromium", "the HTML report in a browser") else { return };
    let (lab, git) = (Sandbox::new(), Sandbox::new());
    lab.ok(LAB);
    git.ok(GIT_SEARCH);
    let commit = git.ok("git -C repo rev-parse culprit");
    let mut browser = Browser::start(&chromium);

    lab.write("control.html", "<img src=missing.png><script>throw 1</script>");
    let control = browser.visit(&lab.path("control.html"), WIDE, "light");
    assert!(control.requests.len() == 1 && control.complaints.len() > 1, "{control:?}");

    for (sandbox, answers) in [(&lab, json!(["r41", "2718"])), (&git, json!([commit]))] {
        Report::of(sandbox);
        let mut papers = Vec::new();
        for (screen, scheme) in [(WIDE, "light"), (NARROW, "dark")] {
            let visit = browser.visit(&sandbox.path("bisect_report.html"), screen, scheme);
            assert_eq!(visit, Visit::default());
            assert_eq!(browser.evaluate(ANSWERS_IN_VIEW), answers, "{screen:?}");
            assert_eq!(browser.evaluate(FITS_ACROSS), true, "{screen:?}");
            assert_eq!(browser.evaluate("document.querySelectorAll('h2').length"), 4);
            papers.push(browser.evaluate("getComputedStyle(document.body).backgroundColor"));
        }
        assert_ne!(papers[0], papers[1]);
    }

    for kind in ["list", "git"] {
        let mut elements = Vec::new();
        for text in ["plain", HOSTILE] {
            let sandbox = with_text(text, kind);
            Report::of(&sandbox);
            let visit = browser.visit(&sandbox.path("bisect_report.html"), NARROW, "light");
            assert_eq!(visit, Visit::default());
            let shown = browser.evaluate("document.querySelector('.value').textContent");
            has(shown.as_str().unwrap(), &[text.lines().next().unwrap()]);
            elements.push(browser.evaluate(
                "[...document.querySelectorAll('*')].map(it => it.tagName + it.getAttributeNames())",
            ));
        }
        assert_eq!(elements[0], elements[1]);
    }
}

#[test]
fn a_hundred_thousand_commits_and_a_thousand_runs_make_a_small_report() {
    let [search, check] = huge();
    let sandbox = with_results(&[("bisect", &search), ("verify", &check)]);
    has(&Report::of(&sandbox).narrowed, &["The table leaves out 940 of its lines"]);
    let page = sandbox.read("bisect_report.html");
    assert_eq!(page.matches("role=\"img\"").count(), 3);
    assert!(page.len() < 200_000, "{}", page.len());
    assert!(sandbox.read("bisect_report.md").len() < 60_000);
}
