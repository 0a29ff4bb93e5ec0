#version 450
#include "compaction.glsl"
#include "views.glsl"

// The first rows are of meshes, and have a bin for each kind. The rest have one each, of impostors.
layout(constant_id = 2) const uint KINDS = 1;
layout(constant_id = 3) const uint ROWS = 1;
layout(constant_id = 4) const uint MESH_ROWS = 1;

// Lengths in these two are the source's own metres.
struct PropRun {
    // The plot's corner, from the survey's eye.
    vec2 corner;
    uint first;
    uint count;
};

struct PlantedProp {
    // From the plot's corner.
    vec2 place;
    float base;
    float height;
    // Two bytes for the distance at which it is gone, in sixteenths of its height, and two for the ground's slope.
    uint range_and_slope;
    // Bytes: its bearing, its shade, its girth and its kind.
    uint traits;
};

layout(binding = 2) readonly buffer Candidates { PropRun runs[]; };
layout(binding = 3) readonly buffer Props { PlantedProp props[]; };

layout(binding = 4) uniform TreeRows {
    // The distances that each holds, in heights of the thing seen, and its view.
    vec4 rows[10];
    // An impostor's radius, and 1 for what lies along the ground.
    vec4 kinds[5];
};

layout(push_constant) uniform TreesPush {
    mat4 to_world;
    // A quaternion.
    vec4 upright;
    // Its x and z are from the survey's eye.
    vec3 eye;
    // Metres of the world to one of the source.
    float size;
    // A factor for the rows' distances.
    float reach;
    // Nothing nearer than this many heights is shown.
    float shown_from;
    float widening;
};

vec4 product(vec4 a, vec4 b) {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

void main() {
    PropRun run = runs[gl_WorkGroupID.x];
    PlantedProp prop = props[run.first + min(gl_LocalInvocationIndex, run.count - 1)];
    vec3 centre = bent(mat3(to_world) * (vec3(run.corner + prop.place, prop.base).xzy - eye));
    float height = prop.height * size, away = length(centre) / height;
    // It grows out of the ground while it is a few pixels tall, and so never pops.
    float grown = min(5.0 - 80.0 * away / float(prop.range_and_slope & 0xFFFF), 1.0);
    if (shown_from > 0.0) grown = min(grown, 2.5 * (away / shown_from - 1.0));

    uint kind = (prop.traits >> 24) % KINDS, bins = 0;
    bool is_lying = kinds[kind].y > 0.0, is_there = gl_LocalInvocationIndex < run.count && grown > 0.0;
    uint views = is_there ? views_of(centre, (is_lying ? 3.0 : 1.3) * height) : 0;
    for (uint row = 0; row < ROWS; row++) {
        uint bin = row < MESH_ROWS ? row * KINDS + kind : MESH_ROWS * (KINDS - 1) + row;
        bool is_within = away >= rows[row].x * reach && away < rows[row].y * reach;
        bins |= (views >> uint(rows[row].z) & uint(is_within)) << bin;
    }

    vec3 traits = unpackUnorm4x8(prop.traits).xyz;
    float half_turn = traits.x * 3.14159265, shade = traits.y, girth = traits.z, width = (0.95 + 0.4 * girth) * widening;
    // No tree stands quite straight.
    vec2 lean = is_lying ? -unpackSnorm4x8(prop.range_and_slope).zw : (fract(traits.yz * 37.0) - 0.5) * 0.07;
    vec3 up = normalize(vec3(lean.x, 1.0, lean.y));
    vec4 rotation = product(product(upright, normalize(vec4(up.z, 0.0, -up.x, 1.0 + up.y))), vec4(0.0, sin(half_turn), 0.0, cos(half_turn)));
    // Most trees are a deep green, and a few turn toward yellow.
    vec3 leaves = vec3(0.76 + 0.22 * shade * shade, 0.78 + 0.15 * shade, 0.76 + 0.2 * girth);
    uint tint = packUnorm4x8(is_lying ? vec4(vec3(0.85 + 0.15 * shade), 0.0) : vec4(leaves, 1.0));
    // impostor.glsl takes the last apart again.
    compact(bins, centre, tint, rotation, vec4(vec3(width, 1.0, width) * height * grown, float(kind) + 0.5 * kinds[kind].x));
}
