//! Ground without end: far from the origin, and over a long way.

use escarp::glam::{DVec2, dvec2};
use escarp::heights::{Endless, Terrain};
use escarp::render::RenderOptions;

use crate::grounds;
use crate::referee::Referee;
use crate::rig::{Rig, basic, on_gpu, standing};

#[test]
fn it_is_accurate_at_the_origin_and_10_000_km_out() {
    let terrain = Terrain::new(Endless::new(1));
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &basic());
        for place in [DVec2::splat(-0.4), dvec2(1e7, -1e7)] {
            let shots =
                [40.0, 220.0].map(|heading| rig.shoot(standing(&terrain, place, 6.0, heading)));
            Referee::around(&terrain, shots[0].camera.position).assert_accurate(&shots, "endless");
        }
    });
}

#[test]
fn the_same_ground_looks_the_same_10_000_km_out() {
    // A whole number of the largest nodes, and of the texture's repeats.
    const PERIOD: f64 = 65536.0 * 15.0;
    let terrain = grounds::endless(|x, z| {
        grounds::hills(x.rem_euclid(PERIOD) / 9.0, z.rem_euclid(PERIOD) / 9.0) * 9.0
    });
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &basic());
        let [near, far] = [DVec2::ZERO, dvec2(11.0, -11.0) * PERIOD]
            .map(|shift| rig.shoot(standing(&terrain, shift + 200_000.3, 1.7, 70.0)));
        assert!(near.points().count() > 5000);
        assert_eq!(near.share_unlike(&far, 1), 0.0);
    });
}

#[test]
fn a_long_flight_stays_in_its_budget_and_the_way_back_looks_the_same() {
    let terrain = Terrain::new(Endless::new(2));
    let at = |stop: u32| standing(&terrain, dvec2(30_000.0, -9000.0) * f64::from(stop), 40.0, 70.0);
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &RenderOptions { chunk_budget: 1 << 20, ..basic() });
        let (shots, usages): (Vec<_>, Vec<_>) =
            (0..16).map(|stop| (rig.shoot(at(stop)), gpu.usage())).unzip();
        let [early, late] = [&usages[..8], &usages[8..]].map(|usages| {
            let objects = usages.iter().map(|usage| usage.objects).max().unwrap();
            (objects, usages.iter().map(|usage| usage.bytes).max().unwrap())
        });
        assert!(
            late.0 < early.0 * 3 / 2 && late.1 < early.1 * 11 / 10,
            "{early:?} grew to {late:?}"
        );
        Referee::around(&terrain, at(15).position).assert_accurate(&shots[15..], "after a flight");

        for stop in [14, 7, 0] {
            let (out, back) = (&shots[stop as usize], rig.shoot(at(stop)));
            assert!(back.depths == out.depths, "the shape differs at stop {stop}");
            assert_eq!(back.share_unlike(out, 2), 0.0);
        }
    });
}
