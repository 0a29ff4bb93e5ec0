//! The camera as the quadtree sees it.

use glam::{DVec3, Mat4, Vec3, Vec4};

use crate::geo::LocalFrame;

/// A camera in ground space.
#[derive(Clone, Copy, PartialEq)]
pub struct View {
    pub eye: DVec3,
    /// From metres relative to the eye.
    pub to_clip: Mat4,
    /// Pixels spanned by something as tall as it is far.
    pub focal_length: f32,
}

impl View {
    /// How many times nearer things look than through the usual lens, of 45 degrees; at least 1.
    pub fn zoom(&self) -> f32 {
        const USUAL: f32 = 2.4143;
        (self.to_clip.row(1).truncate().length() / USUAL).max(1.0)
    }

    /// Its image in a level mirror at this height.
    pub fn mirrored(&self, height: f32) -> Self {
        Self {
            eye: self.eye.with_y(2.0 * f64::from(height) - self.eye.y),
            to_clip: self.to_clip * Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)),
            ..*self
        }
    }

    /// About the angle between the two in radians, or `None` if their lenses differ.
    pub fn turn_from(&self, other: &Self) -> Option<f32> {
        let axes = |view: &Self| {
            [0, 1, 3].map(|row| view.to_clip.row(row).truncate().normalize_and_length())
        };
        let (mut squares, mut is_alike) = (0.0, self.focal_length == other.focal_length);
        for ((own, own_scale), (its, its_scale)) in axes(self).into_iter().zip(axes(other)) {
            squares += own.distance_squared(its);
            is_alike &= (own_scale / its_scale - 1.0).abs() < 1e-5;
        }
        is_alike.then(|| (squares / 2.0).sqrt())
    }
}

/// All that chunks are chosen for.
#[derive(Clone, Copy, PartialEq)]
pub struct Scope {
    pub view: View,
    /// Every chunk's bounds reach at least this high, for the sake of what is drawn with it.
    pub least_top: f32,
    /// The view's image in a level mirror. Ground above that is wanted if this sees it, too.
    pub second_view: Option<View>,
}

impl Scope {
    /// That mirror's height.
    pub fn mirror(&self) -> Option<f32> {
        self.second_view.map(|second| second.eye.y.midpoint(self.view.eye.y) as f32)
    }
}

/// How far a camera may stray from a view, for what was chosen in that view to hold.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Slack {
    pub metres: f32,
    pub radians: f32,
}

impl Slack {
    /// The same in true metres, with the turn that the eye's frame makes in straying so far.
    pub fn in_frame(self, frame: &LocalFrame) -> Self {
        let Some(tangent) = frame.tangent() else { return self };
        let radii = f64::from(self.metres) * frame.stretch().max_element() / tangent.radius();
        Self {
            metres: (radii * (tangent.radius() + tangent.height.max(0.0))).max(self.metres.into())
                as f32,
            radians: self.radians + (radii / tangent.nearness_to_equator().max(1e-6)) as f32,
        }
    }
}

/// Says which boxes a scope may see, from anywhere within some slack.
#[derive(Clone, Copy)]
pub struct Visibility {
    frustum: Frustum,
    /// With the first eye's place relative to its own.
    second: Option<(Frustum, Vec3)>,
}

impl Visibility {
    pub fn new(Scope { view, second_view, .. }: &Scope, slack: Slack) -> Self {
        let frustum = |view: &View| Frustum { slack, ..Frustum::of(view.to_clip) };
        Self {
            frustum: frustum(view),
            second: second_view.map(|second| (frustum(&second), (view.eye - second.eye).as_vec3())),
        }
    }

    /// False only if the box, given relative to the eye, is wholly outside the first view.
    pub fn may_see(&self, low: Vec3, high: Vec3) -> bool {
        self.frustum.may_see(low, high)
    }

    /// The same for the second view.
    pub fn second_may_see(&self, low: Vec3, high: Vec3) -> bool {
        self.second.is_some_and(|(frustum, offset)| {
            let mirror = -offset.y / 2.0;
            high.y > mirror
                && frustum.may_see(low.with_y(low.y.max(mirror)) + offset, high + offset)
        })
    }
}

/// The four side planes' unit normals, one to a lane. Depth needs none: there is no far limit.
#[derive(Clone, Copy)]
pub struct Frustum {
    x: Vec4,
    y: Vec4,
    z: Vec4,
    slack: Slack,
}

impl Frustum {
    pub fn of(to_clip: Mat4) -> Self {
        let lanes = |axis: Vec4| axis.w + Vec4::new(axis.x, -axis.x, axis.y, -axis.y);
        let [x, y, z] = [to_clip.x_axis, to_clip.y_axis, to_clip.z_axis].map(lanes);
        let length = (x * x + y * y + z * z).sqrt();
        Self { x: x / length, y: y / length, z: z / length, slack: Slack::default() }
    }

    /// From a place relative to the eye to how far inside each plane it is.
    pub fn to_depths(self) -> Mat4 {
        Mat4::from_cols(self.x, self.y, self.z, Vec4::ZERO)
    }

    fn may_see(&self, low: Vec3, high: Vec3) -> bool {
        let furthest_in = |normal: Vec4, low: f32, high: f32| (normal * low).max(normal * high);
        let depth = furthest_in(self.x, low.x, high.x)
            + furthest_in(self.y, low.y, high.y)
            + furthest_in(self.z, low.z, high.z);
        let Slack { metres, radians } = self.slack;
        let margin = metres + radians * (low.abs().max(high.abs()).length() + metres);
        depth.cmpge(Vec4::splat(-margin)).all()
    }
}
