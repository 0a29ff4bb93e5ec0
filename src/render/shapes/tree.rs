//! High quality's trees and shrubs: a trunk, limbs, boughs and twigs, grown by a species' habit as in Weber and
//! Penn, "Creation and Rendering of Realistic Trees" (1995). The coarser mesh keeps a share of the twigs and enlarges
//! them: Cook, Halstead, Planck and Ryu, "Stochastic Simplification of Aggregate Detail" (2007).

use glam::{FloatExt, Quat, Vec3};

use super::habits::Habit;
use super::mesh::{ShapeMesh, ShapeVertex, Tile};
use super::organic::{GOLDEN_TURN, Random, add_card, add_stem, compass, shade};

/// The coarser mesh has one twig in this many.
const THINNING: usize = 3;
/// Wood that is thinner than this has the same dark bark on every species.
const THIN_WOOD: f32 = 0.0042;
const YOUNG_WOOD: Vec3 = Vec3::new(84.0, 72.0, 58.0);
const TRUNK_STEPS: usize = 16;
const LIMB_STEPS: usize = 4;
const BOUGH_STEPS: usize = 2;

/// A line of wood, which tapers from its first point's radius.
struct Branch {
    points: Vec<Vec3>,
    radius: f32,
}

impl Branch {
    /// The point a share of the way along, and the way that it runs there.
    fn at(&self, share: f32) -> (Vec3, Vec3) {
        let along = share * (self.points.len() - 1) as f32;
        let step = (along as usize).min(self.points.len() - 2);
        let (from, to) = (self.points[step], self.points[step + 1]);
        (from.lerp(to, along - step as f32), (to - from).normalize())
    }

    fn length(&self) -> f32 {
        self.points.windows(2).map(|step| step[0].distance(step[1])).sum()
    }
}

/// A card of leaves. `along` and `across` are half of its sides.
struct Twig {
    centre: Vec3,
    along: Vec3,
    across: Vec3,
    normal: Vec3,
    light: f32,
}

struct Growth<'a> {
    habit: &'a Habit,
    random: Random,
    limbs: Vec<Branch>,
    boughs: Vec<Branch>,
    twigs: Vec<Twig>,
}

/// About 1 high, of several thousand triangles or else about one thousand.
pub(super) fn tree(habit: &Habit, is_fine: bool) -> ShapeMesh {
    let (limbs, boughs, twigs) = Default::default();
    let mut growth = Growth { habit, random: Random(habit.limbs as u64), limbs, boughs, twigs };
    let trunk = growth.trunk();
    (0..habit.limbs).for_each(|number| growth.limb(&trunk, number));

    let mut mesh = ShapeMesh::default();
    // The outermost twigs come first, so that they hide the rest before those are shaded.
    let (every, size) =
        if is_fine { (1, 1.0) } else { (THINNING, 0.95 * (THINNING as f32).sqrt()) };
    let mut twigs = Vec::from_iter(growth.twigs.iter().step_by(every));
    twigs.sort_by(|a, b| b.light.total_cmp(&a.light));
    for twig in twigs {
        let centre = twig.centre - twig.along * (size - 1.0) * 0.6;
        let vertex = |place, along: f32| {
            ShapeVertex::new(
                place,
                twig.normal,
                shade(habit.leaves, twig.light * (0.85 + 0.25 * along)),
            )
        };
        let spine = [-size, size].map(|end| centre + twig.along * end);
        add_card(&mut mesh, habit.twig, &spine, twig.across * size, vertex);
    }
    add_wood(&mut mesh, habit, &trunk, if is_fine { (1, 10) } else { (4, 5) });
    for limb in &growth.limbs {
        match (is_fine, limb.radius > 0.003) {
            (true, true) => add_wood(&mut mesh, habit, limb, (1, 5)),
            (true, false) if habit.boughs > 0 => add_wood(&mut mesh, habit, limb, (1, 5)),
            (true, false) | (false, true) => add_wood(&mut mesh, habit, limb, (2, 3)),
            (false, false) => {}
        }
    }
    for bough in growth.boughs.iter().filter(|_| is_fine) {
        add_wood(&mut mesh, habit, bough, (1, 3));
    }
    mesh
}

fn add_wood(mesh: &mut ShapeMesh, habit: &Habit, branch: &Branch, (every, sides): (usize, usize)) {
    let (bark, wood) =
        if branch.radius > THIN_WOOD { (habit.bark, habit.wood) } else { (Tile::Bark, YOUNG_WOOD) };
    let rings = branch.points.iter().enumerate().step_by(every).map(|(step, &point)| {
        let share = step as f32 / (branch.points.len() - 1) as f32;
        // Wood flares where it starts, and what is in the crown is in its shade.
        let flare = if step == 0 { 1.3 } else { 1.0 + 0.45 * (-30.0 * point.y.max(0.0)).exp() };
        let colour = wood * (1.0 - 0.8 * (point.y - habit.crown_base).clamp(0.0, 0.35));
        let colour = colour.extend(0.0).to_array().map(|level| level as u8);
        (point, branch.radius * (1.0 - 0.92 * share) * flare, colour)
    });
    add_stem(mesh, bark, &Vec::from_iter(rings), sides);
}

impl Growth<'_> {
    fn trunk(&mut self) -> Branch {
        let habit = self.habit;
        let mut aside = Vec3::ZERO;
        let points = (0..=TRUNK_STEPS).map(|step| {
            let share = step as f32 / TRUNK_STEPS as f32;
            aside += self.random.offset(0.04 * habit.crookedness * share.sqrt());
            aside.with_y((-0.06_f32).lerp(habit.trunk_top, share))
        });
        Branch { points: points.collect(), radius: habit.trunk_radius }
    }

    /// Grows from a point, and turns upward by `rise` along the way.
    fn branch(
        &mut self,
        (mut point, mut way): (Vec3, Vec3),
        length: f32,
        rise: f32,
        steps: usize,
    ) -> Vec<Vec3> {
        let mut points = vec![point];
        for _ in 0..steps {
            point += way * length / steps as f32;
            way =
                (way + Vec3::Y * rise / steps as f32 + self.random.offset(self.habit.crookedness))
                    .normalize();
            points.push(point);
        }
        points
    }

    fn limb(&mut self, trunk: &Branch, number: usize) {
        let habit = self.habit;
        let up_crown = (number as f32 + self.random.range(0.0, 1.0)) / habit.limbs as f32;
        let height = habit.crown_base.lerp(habit.trunk_top, up_crown);
        let up_trunk = (height + 0.06) / (habit.trunk_top + 0.06);
        let pitch =
            habit.pitches.0.lerp(habit.pitches.1, up_crown) + self.random.range(-0.12, 0.12);
        let outward = compass(number as f32 * GOLDEN_TURN + self.random.range(-0.07, 0.07));
        let way = outward * pitch.cos() + Vec3::Y * pitch.sin();
        let length = (habit.reach)(up_crown) * self.random.range(0.72, 1.12);
        let limb = Branch {
            points: self.branch((trunk.at(up_trunk).0, way), length, habit.rise, LIMB_STEPS),
            radius: (habit.limb_girth * length)
                .min(0.7 * habit.trunk_radius * (1.05 - 0.92 * up_trunk)),
        };
        for number in 0..habit.boughs {
            let share = 0.3_f32.lerp(0.95, (number as f32 + 0.5) / habit.boughs as f32);
            let (start, way) = limb.at(share);
            let way = self.forked(way, number, 1.1);
            let length = length * (0.55 - 0.28 * share) * self.random.range(0.7, 1.2);
            let points = self.branch((start, way), length, -habit.droop, BOUGH_STEPS);
            let bough = Branch { points, radius: 0.55 * limb.radius * (1.0 - 0.8 * share) };
            self.leaf_out(&bough, 0.3, (0.8 * share, 0.25 + 0.8 * share));
            self.boughs.push(bough);
        }
        self.leaf_out(&limb, if habit.boughs > 0 { 0.7 } else { 0.15 }, (0.0, 1.0));
        self.limbs.push(limb);
    }

    /// A way that leaves another, to its left and its right in turn.
    fn forked(&mut self, way: Vec3, number: usize, width: f32) -> Vec3 {
        let side = way.cross(Vec3::Y).normalize_or(Vec3::X)
            * if number.is_multiple_of(2) { width } else { -width };
        let roll = Quat::from_axis_angle(way, self.random.range(-1.0, 1.0) * self.habit.roll);
        (way + roll * side).normalize()
    }

    /// Sets twigs along a branch from a share of its length on. `outerness` says how near its ends are to the light.
    fn leaf_out(&mut self, branch: &Branch, bare: f32, outerness: (f32, f32)) {
        let habit = self.habit;
        let count = (branch.length() * (1.0 - bare) / habit.twig_spacing).ceil() as usize;
        for number in 0..count {
            let share = 1.0_f32.lerp(bare, number as f32 / count as f32);
            let (root, way) = branch.at(share);
            let way = if number == 0 { way } else { self.forked(way, number, 1.0) };
            let way = (way - Vec3::Y * habit.droop * self.random.range(0.0, 1.5)).normalize();
            let roll = Quat::from_axis_angle(way, self.random.range(-1.0, 1.0) * habit.roll);
            let across = roll * way.cross(Vec3::Y).normalize_or(Vec3::X);
            // Twigs are short at the very top, which gives a tree its point.
            let half = 0.5
                * habit.twig_length
                * self.random.range(0.75, 1.2)
                * (0.5 + 4.0 * (1.0 - root.y)).min(1.0);
            let centre = root + way * half * 0.8;

            // It is lit partly as the whole crown is, which is soft, and partly as itself.
            let up_crown = (centre.y - habit.crown_base) / (1.0 - habit.crown_base);
            let crown = centre.with_y(0.0).normalize_or_zero()
                + Vec3::Y * (0.25 + 1.1 * up_crown * up_crown);
            let face = across.cross(way);
            let normal = crown
                + 0.5 * face * face.dot(crown).signum()
                + 0.5 * (centre - branch.at(0.5).0).normalize_or_zero();
            let light = (0.25 + 0.55 * outerness.0.lerp(outerness.1, share) + 0.2 * up_crown)
                * self.random.range(0.8, 1.15);
            self.twigs.push(Twig {
                centre,
                along: way * half,
                across: across * half,
                normal,
                light,
            });
        }
    }
}
