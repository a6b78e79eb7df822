//! What the searches cost, beside trying one candidate after another.

use firstbad_results::{Case, Kind};
use firstbad_search::halvings;
use firstbad_verdict::text::{count, seconds};
use firstbad_words::{Text, cost, text};

use crate::counts::MILLION;
use crate::document::Block;
use crate::document::Column::{Number, Short};
use crate::findings::Findings;

pub fn blocks(findings: &Findings) -> Vec<Block> {
    let worst = match findings.sequential_total() {
        Some(all) => text!("Trying each candidate once, one after another, takes up to {all}."),
        None => text!("No result gives the number of builds."),
    };
    let total = findings.bisect_total().map(|probes| count(probes, "probe"));
    let (has_totals, total) = (total.is_some(), text!("It took {} in all. {worst}", total));
    let each = |case: &Case| (case.nouns.topic, case.candidates(), Some(case.probe_count));
    let mut lines = Vec::from_iter(findings.halvings().map(each));
    let is_set_alone = !has_totals && findings.check.is_none();
    lines.extend((!is_set_alone).then_some(("A million, for scale", Some(MILLION), None)));
    let [each, halved] = ["One by one, at worst", "Halving, at worst"].map(Number);
    let columns = [Short("Search"), each, halved, Number("Measured")];
    let [table, _] = Block::table(columns, &lines, (usize::MAX, ""), |&(what, all, measured)| {
        [what.into(), all.into(), all.map(halvings).into(), measured.into()]
    });
    let cases = findings.with(findings.related_check()).into_iter();
    let points = cases.map(|case| (case.nouns.topic, spent(case, has_totals)));
    vec![Block::Paragraph(total.when(has_totals)), table, Block::Points(points.collect())]
}

fn spent(case: &Case, has_totals: bool) -> Text {
    let (one, is_verify) = (case.nouns.one, matches!(case.kind, Kind::Verify(_)));
    let shares = (!case.is_noisy()).then(|| cost::shares(case)).filter(|_| !is_verify);
    let time = case.probes.iter().filter_map(|probe| probe.seconds).reduce(|a, b| a + b);
    let remark = match (case.kind, case.suspects.len()) {
        _ if case.is_noisy() => text!("Unlike in the worst cases, no one run settles a {one}."),
        (Kind::Rows(_), 2..) => text!("The worst case of halving is for one bad row, not for all."),
        (Kind::Set(_), _) => text!("Leaving out each {one} takes {}, besides the ends.", case.size),
        _ => Text::default(),
    };
    let is_apart = has_totals && (is_verify || matches!(case.kind, Kind::Set(_)));
    Text::sentences([
        text!("It took {}{}.", count(case.probe_count, "probe"), shares),
        time.map(|time| text!("Their times add up to {}.", seconds(time))).into(),
        text!("{} came from the journal of an earlier run.", case.reused).when(case.reused > 0),
        remark,
        text!("The totals above do not count this search.").when(is_apart),
    ])
}
