use fastrand::Rng;
use firstbad_search::noise::{Model, NoisyFinding, NoisySearch};
use firstbad_search::{Observation, Search, Verdict};

use crate::repository::Repository;

#[test]
fn under_noise_old_bugs_mislead_no_more_often_than_the_confidence_allows() {
    let rng = &mut Rng::with_seed(1);
    let (mut searches, mut wrong, mut findable, mut ended_found) = (0, 0, 0, 0);
    let mut blamed_wrongly = 0;
    for _ in 0..400 {
        let old_bugs = rng.usize(1..3);
        let repository = Repository::random(rng, old_bugs);
        let [good, bad] = [[0.0, 0.5], [0.1, 0.9], [0.0, 1.0]][rng.usize(..3)];
        let model = [Model::Flaky, Model::KnownRates { good, bad }, Model::Metric][rng.usize(..3)];
        let find_fix = model == Model::Flaky && rng.bool();
        let start = if find_fix { NoisySearch::for_fix } else { NoisySearch::new };
        let (mut search, workers) = (start(&repository.graph, model, 0.95), rng.usize(1..4));
        let mut running = Vec::new();
        for _ in 0..1000 {
            running.retain(|build| search.matters(build));
            running.extend(search.next(&running, workers - running.len()));
            if running.is_empty() {
                break;
            }
            let build = running.swap_remove(rng.usize(..running.len()));
            let is_changed = repository.is_bad(build);
            let fails = rng.f64() < if is_changed != find_fix { bad } else { good };
            let verdict = if fails { Verdict::Bad } else { Verdict::Good };
            let value = Some(if is_changed { 120.0 } else { 100.0 } + 10.0 * rng.f64());
            search.record(&build, Observation { value, ..verdict.into() });
        }
        let finding = search.estimate().finding;
        searches += 1;
        let is_right = match &finding {
            NoisyFinding::Found { culprit } => repository.is_boundary(*culprit),
            NoisyFinding::Range { candidates, .. } => repository.holds_a_cause(candidates),
            NoisyFinding::NoChange { .. } => false,
            _ => true,
        };
        wrong += usize::from(!is_right);
        blamed_wrongly += usize::from(!is_right && matches!(finding, NoisyFinding::Found { .. }));
        if repository.is_boundary(repository.culprit) {
            findable += 1;
            ended_found += usize::from(matches!(finding, NoisyFinding::Found { .. }));
        }
    }
    println!(
        "{wrong} of {searches} are wrong, {blamed_wrongly} of them by name; {ended_found} of {findable} end found"
    );
    assert!(wrong * 100 <= searches * 5 && ended_found * 100 >= findable * 90);
}
