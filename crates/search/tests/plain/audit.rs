use fastrand::Rng;
use firstbad_search::audit::{Audit, Standing, Sweep};
use firstbad_search::{Graph, Search, Verdict};

use crate::world::*;

fn audit_of(graph: &Graph, verdicts: &[Verdict], boundary: Option<usize>) -> Audit {
    let mut sweep = Sweep::new(graph);
    while let Some(build) = sweep.next(&[], 3).pop() {
        sweep.record(&build, verdicts[build].into());
    }
    sweep.audit(boundary)
}

#[test]
fn each_standing_has_its_case() {
    use Standing::*;
    for (letters, boundary, standing) in [
        ("ugbub", None, Holds),
        ("ggb", Some(1), BoundaryIsGood),
        ("gbb", Some(2), ParentIsBad(1)),
        ("gbg", None, Contradicted),
        ("gubg", Some(1), Contradicted),
        ("gub", Some(1), BoundaryIsUnknown),
        ("gub", None, ParentIsUnknown(1)),
        ("bbb", Some(0), NothingBefore),
        ("ugg", None, NoBoundary),
        ("bbu", None, NoBoundary),
        ("bug", None, NoBoundary),
        ("ggu", None, BoundaryMayHide),
        ("ubb", None, BoundaryMayHide),
        ("uuu", None, BoundaryMayHide),
    ] {
        let audit = audit_of(&Graph::line(letters.len()), &verdicts(letters), boundary);
        assert_eq!(audit.standing, standing, "{letters}");
    }
}

#[test]
fn on_a_graph_only_the_culprit_holds() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..500 {
        let graph = random_graph(rng);
        let [culprit, claimed] = [(); 2].map(|()| rng.usize(graph.candidates()));
        let verdicts = truth(&graph, culprit);
        let unprompted = audit_of(&graph, &verdicts, None);
        assert_eq!((unprompted.boundary, unprompted.standing), (Some(culprit), Standing::Holds));
        let holds = audit_of(&graph, &verdicts, Some(claimed)).standing == Standing::Holds;
        assert_eq!(holds, claimed == culprit);
    }
}
