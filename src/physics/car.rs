//! An off-road car on rapier's ray-cast vehicle, with drive to all four wheels.

use std::f32::consts::TAU;

use glam::{DMat3, DQuat, DVec3, Quat, Vec3};
use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d::prelude::{
    ColliderBuilder, MassProperties, QueryFilter, RigidBody, RigidBodyBuilder,
};

use super::chase::Chase;
use super::floating::{Hull, Stream};
use super::space::{Body, Space, Transform};
use super::{Controls, GRAVITY, STEP};
use crate::{Model, Shape};

const MASS: f32 = 1200.0;
const HALF_SIZE: Vec3 = Vec3::new(0.9, 0.55, 2.1);
/// Far lower, and with more inertia, than a real car's, so that it takes a crash to roll it.
const CENTRE_OF_MASS: Vec3 = Vec3::new(0.0, -0.6, 0.0);
const INERTIA: Vec3 = Vec3::new(2600.0, 2600.0, 1600.0);
const WHEEL_HALF_SIZE: Vec3 = Vec3::new(0.18, 0.46, 0.46);
const WHEELBASE: f32 = 2.8;
/// Where the suspension hangs from: the front pair, then the rear.
const MOUNTS: [Vec3; 4] = [
    Vec3::new(-0.98, -0.15, -WHEELBASE / 2.0),
    Vec3::new(0.98, -0.15, -WHEELBASE / 2.0),
    Vec3::new(-0.98, -0.15, WHEELBASE / 2.0),
    Vec3::new(0.98, -0.15, WHEELBASE / 2.0),
];
const SPRING_LENGTH: f32 = 0.7;
const RIDE_HEIGHT: f64 = 1.2;
/// In water, it counts from the bottom of its wheels.
const HULL: Hull = Hull { height: 2.0 * RIDE_HEIGHT, density: 2.5, drag: 2.0 };
/// Metres over its centre at which water stops the engine.
const AIR_INTAKE: f64 = 0.1;
const PAINT: [u8; 4] = [214, 64, 32, 255];
const RUBBER: [u8; 4] = [38, 38, 42, 255];

// Accelerations are in metres a second squared, and speeds in metres a second.
const ENGINE: f32 = 9.0;
const BOOST: f32 = 1.4;
const TOP_SPEED: f32 = 45.0;
const TOP_REVERSE_SPEED: f32 = 12.0;
const BRAKES: f32 = 14.0;
const ROLLING_DRAG: f32 = 1.2;
/// The steering is limited so that a corner asks no more than this of the tyres.
const CORNERING: f32 = 16.0;
const FULL_LOCK: f32 = 0.6;
const CRAWL: f32 = 1.0;
const GRIP: f32 = 2.2;
const HANDBRAKE_GRIP: f32 = 1.6;

/// A wheel, relative to the chassis.
#[derive(Clone, Copy)]
struct WheelPose {
    drop: f32,
    rotation: Quat,
    /// Kept apart from `rotation`, since at speed a wheel turns too far in a step to blend.
    spin: f32,
}

pub(super) struct Car {
    vehicle: DynamicRayCastVehicleController,
    /// From -1 to 1, easing toward the controls.
    steering: f32,
    wheels_before: [WheelPose; 4],
    wheels_now: [WheelPose; 4],
    pub chase: Chase,
}

pub(super) fn is_flooded(stream: Option<Stream>) -> bool {
    stream.is_some_and(|stream| stream.depth > AIR_INTAKE)
}

impl Car {
    pub fn new(space: &mut Space, ground: DVec3, up: DVec3, forward: DVec3) -> (Body, Self) {
        let right = forward.cross(up).normalize_or(DVec3::X);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, up, right.cross(up))).as_quat();
        // On bumpy ground, high enough that no wheel starts under it.
        let centre = ground + up * RIDE_HEIGHT;
        let sunk = MOUNTS.iter().filter_map(|&mount| {
            let foot = ground + (rotation * mount.with_y(0.0)).as_dvec3();
            Some(space.terrain.height_at(foot.x, foot.z)? - foot.y)
        });
        let at = Transform { position: centre + DVec3::Y * sunk.fold(0.0, f64::max), rotation };

        // A slick, rounded hull glances off a bump that a box would dig into.
        let (rounding, core) = (0.4, HALF_SIZE - 0.4);
        let hull = ColliderBuilder::round_cuboid(core.x, core.y, core.z, rounding)
            .mass_properties(MassProperties::new(CENTRE_OF_MASS, MASS, INERTIA))
            .friction(0.3);
        let rigid = RigidBodyBuilder::dynamic().can_sleep(false).angular_damping(1.0);
        let body = space.insert(at, rigid, hull);

        let tuning = WheelTuning {
            suspension_stiffness: 18.0,
            suspension_compression: 2.6,
            suspension_damping: 3.2,
            max_suspension_travel: SPRING_LENGTH,
            max_suspension_force: MASS * GRAVITY * 4.0,
            ..WheelTuning::default()
        };
        let mut vehicle = DynamicRayCastVehicleController::new(body.handle);
        let radius = WHEEL_HALF_SIZE.y;
        for mount in MOUNTS {
            vehicle.add_wheel(mount, Vec3::NEG_Y, Vec3::X, SPRING_LENGTH, radius, &tuning);
        }
        let wheels = [WheelPose { drop: SPRING_LENGTH, rotation: Quat::IDENTITY, spin: 0.0 }; 4];
        let chase = Chase::new(&space.terrain, at);
        (body, Self { vehicle, steering: 0.0, wheels_before: wheels, wheels_now: wheels, chase })
    }

    pub fn control(&mut self, space: &mut Space, body: &Body, controls: &Controls) {
        self.chase.follow(&space.terrain, body.now);
        let ground_normal = space.footing(body).map_or(Vec3::Y, |at| at.normal.as_vec3());
        let controls = &if is_flooded(space.stream(body)) {
            Controls { forward: 0.0, ..*controls }
        } else {
            *controls
        };
        space.immerse(body, &HULL);
        let rapier = space.rapier(body);
        let chassis = &mut rapier.bodies[body.handle];
        self.work_pedals_and_wheel(chassis, controls);
        self.assist(chassis, controls, ground_normal);

        self.vehicle.chassis = body.handle;
        let queries = rapier.broad_phase.as_query_pipeline_mut(
            rapier.narrow_phase.query_dispatcher(),
            &mut rapier.bodies,
            &mut rapier.colliders,
            QueryFilter::only_fixed(),
        );
        self.vehicle.update_vehicle(STEP, queries);

        self.wheels_before = self.wheels_now;
        let poses = self.wheels_before.iter_mut().zip(&mut self.wheels_now);
        for (wheel, (before, now)) in self.vehicle.wheels_mut().iter_mut().zip(poses) {
            before.spin %= TAU;
            *now = WheelPose {
                drop: wheel.raycast_info().suspension_length,
                rotation: Quat::from_rotation_y(wheel.steering),
                spin: before.spin + std::mem::take(&mut wheel.rotation),
            };
        }
    }

    /// Whether it lies still on its roof, its side or its belly.
    pub fn is_stranded(&self, body: &Body) -> bool {
        let is_upright = (body.now.rotation * Vec3::Y).y > 0.3;
        (!is_upright || self.wheels_on_ground() < 2) && body.velocity().length() < 5.0
    }

    pub fn models(&self, body: &Body, share: f32) -> impl Iterator<Item = Model> + use<> {
        let Transform { position, rotation } = body.at(share);
        let chassis = Model {
            shape: Shape::Chassis,
            position,
            rotation,
            half_size: HALF_SIZE,
            colour: PAINT,
        };
        let wheels: [Model; 4] = std::array::from_fn(|index| {
            let (before, now) = (self.wheels_before[index], self.wheels_now[index]);
            let drop = before.drop + (now.drop - before.drop) * share;
            let spin = Quat::from_rotation_x(-before.spin - (now.spin - before.spin) * share);
            Model {
                shape: Shape::Wheel,
                position: position + (rotation * (MOUNTS[index] - Vec3::Y * drop)).as_dvec3(),
                rotation: rotation * before.rotation.lerp(now.rotation, share) * spin,
                half_size: WHEEL_HALF_SIZE,
                colour: RUBBER,
            }
        });
        std::iter::once(chassis).chain(wheels)
    }

    fn wheels_on_ground(&self) -> usize {
        self.vehicle.wheels().iter().filter(|wheel| wheel.raycast_info().is_in_contact).count()
    }

    fn work_pedals_and_wheel(&mut self, chassis: &RigidBody, controls: &Controls) {
        let speed = chassis.linvel().dot(*chassis.rotation() * Vec3::NEG_Z);
        let throttle = controls.forward;
        let (engine, brakes) = if throttle * speed < 0.0 && speed.abs() > CRAWL {
            (0.0, BRAKES * throttle.abs())
        } else if throttle == 0.0 || controls.jump {
            (0.0, if speed.abs() < CRAWL { BRAKES } else { ROLLING_DRAG })
        } else {
            let boost = if controls.fast { BOOST } else { 1.0 };
            let top = if throttle > 0.0 { TOP_SPEED * boost } else { TOP_REVERSE_SPEED };
            (ENGINE * boost * throttle * (1.0 - (speed / top).powi(2)).max(0.0), ROLLING_DRAG)
        };
        self.steering += (controls.right - self.steering) * 8.0 * STEP;
        let lock = (WHEELBASE * CORNERING / (speed * speed)).atan().min(FULL_LOCK);

        for (wheel, mount) in self.vehicle.wheels_mut().iter_mut().zip(MOUNTS) {
            let is_front = mount.z < 0.0;
            let is_locked = controls.jump && !is_front;
            wheel.steering = if is_front { -self.steering * lock } else { 0.0 };
            wheel.engine_force = engine * MASS / 4.0;
            wheel.brake = if is_locked { BRAKES } else { brakes } * MASS * STEP / 4.0;
            wheel.friction_slip = if is_locked { HANDBRAKE_GRIP } else { GRIP };
        }
    }

    /// The help that makes a keyboard enough: it lands on its wheels, and stays where it's parked.
    fn assist(&self, chassis: &mut RigidBody, controls: &Controls, ground_normal: Vec3) {
        let (up, speed) = (*chassis.rotation() * Vec3::Y, chassis.linvel().length());
        let wheels = self.wheels_on_ground();
        chassis.reset_forces(false);
        if wheels < 3 && speed > 5.0 && up.y > 0.0 {
            let spin = chassis.angvel();
            let righting = up.cross(ground_normal.midpoint(Vec3::Y)) * 14.0;
            chassis.set_angvel(spin + (righting - spin.reject_from(up) * 5.0) * STEP, true);
        }
        if wheels >= 3 && speed < CRAWL && controls.forward == 0.0 && up.y > 0.7 {
            chassis.add_force((Vec3::Y * GRAVITY * MASS).reject_from(up), true);
        } else if wheels > 0 {
            let downforce = GRAVITY * (speed / TOP_SPEED).powi(2).min(1.0);
            chassis.add_force(-up * downforce * MASS, true);
        }
    }
}
