//! Invented relief is drawn, and never measured.

use escarp::glam::{DVec2, dvec3};
use escarp::render::{Feature, Quality, RenderOptions};

use crate::full::options;
use crate::rig::{Rig, SIZE, basic, looking_down, on_gpu};
use crate::rough;

#[test]
fn the_full_look_has_it_and_neither_the_basic_look_nor_the_cursor_does() {
    let measured = rough(3, (90, 90), (60.0, 60.0));
    let invented = measured.clone().with_relief();
    let (x, z) = (2730.0, 2670.0);
    let camera = looking_down(dvec3(x, measured.height_at(x, z).unwrap() + 300.0, z));
    on_gpu(|gpu| {
        let mut rig = Rig::new(
            gpu,
            &invented,
            &RenderOptions { pixel_error: 0.5, ..options(Quality::High, &[Feature::Trees]) },
        );
        let mean_gaps = |rig: &mut Rig| {
            let points = Vec::from_iter(rig.shoot(camera).points().step_by(97));
            [&measured, &invented].map(|terrain| {
                let gaps =
                    points.iter().map(|at| (terrain.height_at(at.x, at.z).unwrap() - at.y).abs());
                gaps.sum::<f64>() / points.len() as f64
            })
        };
        let [from_measured, from_invented] = mean_gaps(&mut rig);
        assert!(
            from_invented < 1.0 && from_measured > 2.0 * from_invented,
            "{from_measured} {from_invented}"
        );

        let pick = rig.renderer.pick(&camera, SIZE, DVec2::new(50.0, 40.0)).unwrap();
        assert_eq!(Some(pick.height), measured.height_at(pick.point.x, pick.point.z));
        let up = measured.normal_at(pick.point.x, pick.point.z).unwrap().y;
        assert!((f64::from(pick.slope) - up.acos().to_degrees()).abs() < 0.01);

        rig.renderer.set_feature(Feature::Relief, false);
        let [from_measured, from_invented] = mean_gaps(&mut rig);
        assert!(from_invented > 2.0 * from_measured, "{from_measured} {from_invented}");
        let [with, without] =
            [&invented, &measured].map(|it| Rig::new(gpu, it, &basic()).shoot(camera));
        assert!(with.depths == without.depths);
    });
}
