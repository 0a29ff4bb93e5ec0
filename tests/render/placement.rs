//! Which side of a surface is drawn, and terrains that are moved, turned, stretched and mirrored.

use escarp::glam::{DQuat, DVec3, Quat, Vec3, dvec3};
use escarp::heights::Placement;
use escarp::render::Scene;
use escarp::{Camera, Model, Shape};

use crate::rig::{Rig, basic, exact, looking_down, on_gpu};
use crate::{map_of, rough};

#[test]
fn terrain_is_unseen_from_below_and_a_ball_from_inside() {
    let terrain = map_of((65, 65), (1.0, 1.0), |_, _| 0.0);
    let centre = dvec3(32.0, 0.0, 32.0);
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &basic());
        assert!(
            rig.shoot(Camera::looking_at(centre - DVec3::Y * 9.0, centre))
                .points()
                .next()
                .is_none()
        );

        let mut scene = Scene::new(looking_down(centre.with_y(20.0)));
        // Seen from inside, the ground shows through it. Seen from outside, its top is nearest.
        for (height, seen) in [(20.0, -0.01..0.01), (13.0, 16.0..18.01)] {
            scene.models = vec![Model {
                shape: Shape::Ball,
                position: centre.with_y(height),
                rotation: Quat::IDENTITY,
                half_size: Vec3::splat(5.0),
                colour: [255; 4],
            }];
            let shot = rig.draw(&scene);
            assert_eq!(
                shot.points().filter(|point| seen.contains(&point.y)).count(),
                shot.depths.len()
            );
        }
    });
}

#[test]
fn a_placed_terrain_is_drawn_where_rays_meet_it() {
    let terrain = rough(8, (140, 90), (2.0, 3.0));
    let placements =
        [(1.0, 1.0, 1.0), (-1.0, 1.0, 1.0), (1.0, -1.0, 1.0), (-1.0, 1.0, -1.0)].map(|signs| {
            Placement {
                position: dvec3(5e6, -300.0, 7e5) * DVec3::from(signs),
                rotation: DQuat::from_scaled_axis(dvec3(0.4, 2.0, -0.3) + DVec3::from(signs)),
                scale: dvec3(1.5, 0.6, 0.8) * DVec3::from(signs),
            }
        });
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain.clone().placed(placements[3]), &exact());
        for placement in placements {
            rig.renderer.set_placement(placement).unwrap();
            let [eye, target] = [dvec3(30.0, 220.0, 20.0), dvec3(150.0, 0.0, 140.0)]
                .map(|point| placement.to_world().transform_point3(point));
            rig.shoot(Camera::looking_at(eye, target))
                .assert_exact(&terrain.clone().placed(placement));
        }
    });
}

#[test]
fn the_wall_under_the_edge_is_drawn_when_its_top_is_out_of_view() {
    let terrain =
        map_of((300, 300), (1.0, 1.0), |column, _| if column < 200 { 100.0 } else { 0.0 });
    on_gpu(|gpu| {
        let camera = Camera::looking_at(dvec3(-20.0, 30.0, 150.0), dvec3(0.0, 30.0, 150.0));
        let shot = Rig::new(gpu, &terrain, &basic()).shoot(camera);
        assert!(shot.depths.iter().all(|depth| (depth - 20.0).abs() < 0.01));
    });
}
