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
        let speed = if controls.fast { RUNNING_SPEED } else { WALKING_SPEED };
        let grip = if self.is_standing { GRIP_ON_GROUND } else { GRIP_IN_AIR };
        self.pace = self.pace.move_towards(wish.clamp_length_max(1.0) * speed, grip * STEP);
        if self.is_standing && controls.jump {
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
