//! A person on foot, moved by rapier's character controller.

use glam::{DVec3, Quat, Vec3};
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::parry::shape::Capsule;
use rapier3d::prelude::{ColliderBuilder, QueryFilter, RigidBodyBuilder};

use super::landing::level;
use super::space::{Body, Space, Transform};
use super::{Controls, GRAVITY, STEP, Viewpoint};

const RADIUS: f32 = 0.35;
/// From the centre to either end's centre: the walker is 1.8 m tall.
const HALF_TRUNK: f32 = 0.55;
const EYE_OVER_CENTRE: f64 = 0.78;
/// The gap that the controller keeps to the ground.
const SKIN: f32 = 0.02;
const WALKING_SPEED: f32 = 4.0;
const RUNNING_SPEED: f32 = 10.0;
const JUMP_SPEED: f32 = 5.0;
const FASTEST_FALL: f32 = 55.0;
const STEEPEST_CLIMB: f32 = 50_f32.to_radians();
/// How fast the pace can change, in metres a second squared.
const GRIP_ON_GROUND: f32 = 40.0;
const GRIP_IN_AIR: f32 = 8.0;
/// In water this many metres over their centre, the walker is afloat.
const AFLOAT: f32 = 0.45;
/// The share of their speed that they then have.
const SWIMMING_SHARE: f32 = 0.4;
/// How fast they come back to the surface, for each metre under it, and the most.
const BUOYANCY: f32 = 3.0;

pub(super) struct Walker {
    /// Level velocity.
    pace: Vec3,
    /// Upward velocity, in the air.
    rise: f32,
    is_standing: bool,
}

impl Walker {
    pub fn new(space: &mut Space, ground: DVec3, normal: DVec3) -> (Body, Self) {
        let lift = f64::from(HALF_TRUNK) + f64::from(RADIUS + SKIN) / normal.y.max(0.1);
        let at = Transform { position: ground + DVec3::Y * lift, rotation: Quat::IDENTITY };
        let rigid = RigidBodyBuilder::kinematic_velocity_based().can_sleep(false);
        let body = space.insert(at, rigid, ColliderBuilder::capsule_y(HALF_TRUNK, RADIUS));
        (body, Self { pace: Vec3::ZERO, rise: 0.0, is_standing: false })
    }

    pub fn viewpoint(body: &Body, share: f32) -> Viewpoint {
        Viewpoint { eye: body.at(share).position + DVec3::Y * EYE_OVER_CENTRE, target: None }
    }

    pub fn control(&mut self, space: &mut Space, body: &Body, controls: &Controls) {
        let ahead = level(controls.heading).as_vec3();
        let wish = ahead * controls.forward + ahead.cross(Vec3::Y) * controls.right;
        let (depth, flow) = space
            .stream(body)
            .map_or((f32::MIN, Vec3::ZERO), |it| (it.depth as f32, it.flow.as_vec3()));
        // From 0 at the ankles to 1 when afloat.
        let wetness = (1.0 + (depth - AFLOAT) / (HALF_TRUNK + RADIUS + AFLOAT)).clamp(0.0, 1.0);
        let speed = if controls.fast { RUNNING_SPEED } else { WALKING_SPEED };
        let stroke = wish.clamp_length_max(1.0) * speed * (1.0 + (SWIMMING_SHARE - 1.0) * wetness);
        let grip = if self.is_standing { GRIP_ON_GROUND } else { GRIP_IN_AIR };
        // Feet hold against the current until they leave the bed.
        let current = if self.is_standing { Vec3::ZERO } else { flow * wetness };
        self.pace = self.pace.move_towards(stroke + current, grip * STEP);
        if depth > AFLOAT - if self.is_standing { 0.0 } else { RADIUS } {
            let wanted = (BUOYANCY * (depth - AFLOAT)).min(BUOYANCY);
            (self.rise, self.is_standing) = (self.rise + (wanted - self.rise) * 12.0 * STEP, false);
        } else if self.is_standing && controls.jump {
            (self.rise, self.is_standing) = (JUMP_SPEED, false);
        } else if !self.is_standing {
            self.rise = (self.rise - GRAVITY * STEP).max(-FASTEST_FALL);
        }

        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN),
            max_slope_climb_angle: STEEPEST_CLIMB,
            min_slope_slide_angle: STEEPEST_CLIMB,
            snap_to_ground: self.is_standing.then_some(CharacterLength::Absolute(0.4)),
            normal_nudge_factor: 1e-3,
            ..KinematicCharacterController::default()
        };
        let rapier = space.rapier(body);
        // Loose bodies are no obstacle: the walker shoves them aside.
        let queries = rapier.query_pipeline_with_filter(QueryFilter::only_fixed());
        let (mut met_floor, mut met_wall) = (false, false);
        let moved = controller.move_shape(
            STEP,
            &queries,
            &Capsule::new_y(HALF_TRUNK, RADIUS),
            rapier.bodies[body.handle].position(),
            (self.pace + Vec3::Y * self.rise) * STEP,
            |collision| {
                let is_floor = collision.hit.normal1.y >= STEEPEST_CLIMB.cos();
                (met_floor, met_wall) = (met_floor || is_floor, met_wall || !is_floor);
            },
        );
        rapier.bodies[body.handle].set_linvel(moved.translation / STEP, true);

        // The controller calls any touch "grounded", even a cliff's, which would let jumps climb it.
        let is_wedged = met_wall && self.rise < -JUMP_SPEED && moved.translation.y > -1e-3;
        let on_cliff = space.footing(body).is_some_and(|footing| {
            footing.clearance < 1.0 && footing.normal.y < f64::from(STEEPEST_CLIMB.cos())
        });
        let is_held = met_floor || is_wedged || (self.is_standing && moved.grounded && !on_cliff);
        self.is_standing = is_held && self.rise <= 0.0;
        if self.is_standing {
            self.rise = 0.0;
        }
    }
}
