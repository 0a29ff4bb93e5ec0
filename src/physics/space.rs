//! Gives `f32` rapier the reach of `f64`.
//!
//! Each crowd of bodies has a site: a rapier world whose origin is near it. A body that strays
//! moves to another site. Bodies left behind keep theirs, so nothing is ever far from its origin.

use std::collections::BTreeMap;

use glam::{DVec3, Quat, Vec3};
use rapier3d::prelude::{
    ColliderBuilder, NarrowPhase, PhysicsWorld, Pose, RigidBody, RigidBodyBuilder, RigidBodyHandle,
};

use super::floating::{Hull, Stream};
use super::ground::{Footing, ObstacleSource, SolidGround};
use super::seams::Seamless;
use super::{GRAVITY, STEP};
use crate::heights::Terrain;

/// How far a body may be from its site's origin, in units: `f32` steps stay under 0.1 mm.
const REACH: f64 = 1024.0;
/// A body joins a site only within this share of its reach, so that it can't flit between two.
const WELCOME: f64 = 0.9;
/// A site's unit is a metre, or for giant bodies the power of this that suits them.
const UNIT_RATIO: f64 = 16.0;
/// Metres of ground kept around a body, for overhanging obstacles and the car's rays.
const MARGIN: f64 = 3.0;
const STEPS_BETWEEN_SWEEPS: u64 = 64;

/// A position in the world and a rotation.
#[derive(Clone, Copy)]
pub(super) struct Transform {
    pub position: DVec3,
    pub rotation: Quat,
}

/// A rigid body, in whichever site it now is.
pub(super) struct Body {
    site: u64,
    pub handle: RigidBodyHandle,
    recipe: Box<(RigidBodyBuilder, ColliderBuilder)>,
    /// The radius of the sphere around it.
    radius: f64,
    unit: f64,
    pub now: Transform,
    before: Transform,
    was_above_ground: bool,
    /// Whether it is standing still, because a streamed map hasn't yet given the ground under it.
    pub is_waiting: bool,
    /// Whether it hasn't yet had a step. If it has to wait, it was placed by guesswork.
    is_new: bool,
}

impl Body {
    /// Where it is at a share of the way through the last step.
    pub fn at(&self, share: f32) -> Transform {
        Transform {
            position: self.before.position.lerp(self.now.position, share.into()),
            rotation: self.before.rotation.lerp(self.now.rotation, share),
        }
    }

    /// Its mean velocity over the last step.
    pub fn velocity(&self) -> DVec3 {
        (self.now.position - self.before.position) / f64::from(STEP)
    }
}

struct Site {
    origin: DVec3,
    unit: f64,
    /// The older sites that may welcome a body from this one.
    elders: Vec<u64>,
    rapier: PhysicsWorld,
    ground: SolidGround,
}

impl Site {
    fn reaches(&self, position: DVec3, share: f64) -> bool {
        (position - self.origin).abs().max_element() < REACH * self.unit * share
    }
}

/// All the sites on one terrain.
pub(super) struct Space {
    pub terrain: Terrain,
    pub obstacles: Option<ObstacleSource>,
    /// In the source's metres. Without it there is no water at all.
    pub sea_level: Option<f32>,
    /// By age. The oldest that reaches a body takes it, so that neighbours end up together.
    sites: BTreeMap<u64, Site>,
    sites_made: u64,
    steps: u64,
}

impl Space {
    pub fn new(terrain: Terrain, obstacles: Option<ObstacleSource>) -> Self {
        Self {
            terrain,
            obstacles,
            sea_level: None,
            sites: BTreeMap::new(),
            sites_made: 0,
            steps: 0,
        }
    }

    pub fn insert(
        &mut self,
        now: Transform,
        body: RigidBodyBuilder,
        collider: ColliderBuilder,
    ) -> Body {
        let half_size = collider.shape.compute_local_aabb().half_extents();
        let size = f64::from(half_size.max_element()) * 2.0;
        let unit = UNIT_RATIO.powf(size.log(UNIT_RATIO).floor().max(0.0));
        let recipe = Box::new((body, collider));
        let (site, handle) = self.admit(now, unit, &recipe);
        let radius = half_size.length().into();
        Body {
            site,
            handle,
            recipe,
            radius,
            unit,
            now,
            before: now,
            was_above_ground: false,
            is_waiting: false,
            is_new: true,
        }
    }

    pub fn remove(&mut self, body: &Body) {
        self.rapier(body).remove_body(body.handle);
    }

    /// Moves a body here from another space, or from another site of this one.
    pub fn adopt(&mut self, body: &mut Body, (linear, angular): (Vec3, Vec3)) {
        (body.site, body.handle) = self.admit(body.now, body.unit, &body.recipe);
        let rigid = &mut self.rapier(body).bodies[body.handle];
        rigid.set_linvel(linear, true);
        rigid.set_angvel(angular, true);
    }

    /// A body's linear and angular velocity.
    pub fn motion(&self, body: &Body) -> (Vec3, Vec3) {
        let rigid = self.rigid(body);
        (rigid.linvel(), rigid.angvel())
    }

    /// The rapier world that the body is in.
    pub fn rapier(&mut self, body: &Body) -> &mut PhysicsWorld {
        &mut self.site(body).rapier
    }

    /// How the body's centre lies to the ground.
    pub fn footing(&self, body: &Body) -> Option<Footing> {
        self.sites[&body.site].ground.footing(body.now.position)
    }

    /// The water at the body's centre.
    pub fn stream(&self, body: &Body) -> Option<Stream> {
        self.sites[&body.site].ground.stream(body.now.position, self.sea_level?)
    }

    /// Before a step: lets the water act on the body.
    pub fn immerse(&mut self, body: &Body, hull: &Hull) {
        if self.sea_level.is_some() && !self.rigid(body).is_sleeping() {
            let stream = self.stream(body);
            hull.immerse(&mut self.rapier(body).bodies[body.handle], stream);
        }
    }

    pub fn tile_count(&self) -> usize {
        self.sites.values().map(|site| site.ground.tile_count()).sum()
    }

    /// Before a step: puts the body in the right site, with ground wherever it can get to.
    pub fn prepare(&mut self, body: &mut Body) {
        body.before = body.now;
        if self.rigid(body).is_sleeping() && !self.is_sweep_due() && !body.is_waiting {
            return;
        }
        let motion = self.motion(body);
        let (site, position) = (&self.sites[&body.site], body.now.position);
        let mut elders = site.elders.iter().filter_map(|id| self.sites.get(id));
        if !site.reaches(position, 1.0) || elders.any(|elder| elder.reaches(position, WELCOME)) {
            self.remove(body);
            self.adopt(body, motion);
        }
        // A bounce can send it any way, so the cover is all round.
        let radius = body.radius + MARGIN + f64::from(motion.0.length() * STEP);
        let site = self.site(body);
        body.is_waiting = !site.ground.cover(&mut site.rapier, body.now.position, radius);
        // If the guess buried it, it is lifted out as one that has crossed the surface is.
        body.was_above_ground |= body.is_waiting && body.is_new;
        body.is_new &= body.is_waiting;
        if site.rapier.bodies[body.handle].is_enabled() == body.is_waiting {
            site.rapier.bodies[body.handle].set_enabled(!body.is_waiting);
        }
    }

    pub fn step(&mut self) {
        let is_sweep_due = self.is_sweep_due();
        self.sites.retain(|_, site| !site.rapier.bodies.is_empty());
        for site in self.sites.values_mut() {
            if is_sweep_due {
                site.ground.drop_unwanted(&mut site.rapier);
            }
            site.rapier.step();
        }
        self.steps += 1;
    }

    /// After a step: reads where the body went.
    ///
    /// rapier's sweep can miss for a body that already touches the ground, as when it skids into a
    /// bank or is crushed. A centre that has crossed the surface is put back over it.
    pub fn follow(&mut self, body: &mut Body) {
        let site = self.site(body);
        let rigid = &site.rapier.bodies[body.handle];
        let position = site.origin + rigid.translation().as_dvec3();
        body.now = Transform { position, rotation: *rigid.rotation() };
        if rigid.is_sleeping() || body.is_waiting {
            return;
        }
        let footing = site.ground.footing(position);
        match footing {
            Some(Footing { clearance, normal }) if clearance < 0.0 && body.was_above_ground => {
                // Straight up, since along the normal there may be another slope.
                body.now.position.y += (body.radius / 2.0 - clearance) / normal.y.max(0.05);
                let rigid = &mut site.rapier.bodies[body.handle];
                let (velocity, normal) = (rigid.linvel(), normal.as_vec3());
                rigid.set_translation((body.now.position - site.origin).as_vec3(), true);
                rigid.set_linvel(velocity - normal * velocity.dot(normal).min(0.0), true);
            }
            _ => body.was_above_ground = footing.is_some_and(|footing| footing.clearance >= 0.0),
        }
    }

    fn is_sweep_due(&self) -> bool {
        self.steps.is_multiple_of(STEPS_BETWEEN_SWEEPS)
    }

    fn rigid(&self, body: &Body) -> &RigidBody {
        &self.sites[&body.site].rapier.bodies[body.handle]
    }

    fn site(&mut self, body: &Body) -> &mut Site {
        self.sites.get_mut(&body.site).expect("a site lives as long as its bodies")
    }

    /// The sites of one unit that have a place within a share of their reach, oldest first.
    fn sites_near(&self, position: DVec3, unit: f64, share: f64) -> impl Iterator<Item = u64> {
        let is_near = move |site: &Site| site.unit == unit && site.reaches(position, share);
        self.sites.iter().filter(move |(_, site)| is_near(site)).map(|(&id, _)| id)
    }

    fn add_site(&mut self, origin: DVec3, unit: f64) -> u64 {
        let mut rapier = PhysicsWorld::new();
        rapier.gravity = Vec3::NEG_Y * GRAVITY;
        rapier.integration_parameters.dt = STEP;
        rapier.narrow_phase = NarrowPhase::with_query_dispatcher(Seamless);
        // Trees don't stop giants, and a giant's tile would hold a forest.
        let obstacles = self.obstacles.clone().filter(|_| unit == 1.0);
        let ground = SolidGround::new(&self.terrain, obstacles, origin, unit);
        let elders = self.sites_near(origin, unit, 1.0 + WELCOME).collect();
        self.sites_made += 1;
        self.sites.insert(self.sites_made, Site { origin, unit, elders, rapier, ground });
        self.sites_made
    }

    fn admit(
        &mut self,
        at: Transform,
        unit: f64,
        (body, collider): &(RigidBodyBuilder, ColliderBuilder),
    ) -> (u64, RigidBodyHandle) {
        let oldest = self.sites_near(at.position, unit, WELCOME).next();
        let id = oldest.unwrap_or_else(|| self.add_site(at.position, unit));
        let site = self.sites.get_mut(&id).expect("it was just found or added");
        let pose = Pose::from_parts((at.position - site.origin).as_vec3(), at.rotation);
        (id, site.rapier.insert(body.clone().pose(pose), collider.clone()).0)
    }
}
