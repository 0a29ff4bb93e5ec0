// A card that shows one of a tree's pictures: src/render/shapes/impostors.rs. Points are the mesh's, from the
// pictures' middle.

const vec2 VIEWS = vec2(6.0, 4.0);
const float VIEW_SIDE = 128.0, IMPOSTOR_KINDS = 5.0, IMPOSTOR_MIDDLE = 0.48, HALF_HEIGHT = 0.58;
// From one view to the next, in bearing and in elevation.
const vec2 VIEW_STEPS = vec2(6.2831853 / VIEWS.x, 1.5707963 / (VIEWS.y - 1.0));

// Right, up and toward the viewer.
mat3 view_axes(vec2 angles) {
    vec2 sines = sin(angles), cosines = cos(angles);
    vec3 right = vec3(cosines.x, 0.0, -sines.x), back = vec3(sines.x * cosines.y, sines.y, cosines.x * cosines.y);
    return mat3(right, cross(back, right), back);
}

// How far a view reaches to its side and to its top.
vec2 view_reach(mat3 axes, float radius) {
    return vec2(radius, HALF_HEIGHT * axes[1].y + radius * axes[2].y);
}

#ifdef GL_VERTEX_SHADER
#define FIRST_OF_INSTANCE 0
#include "instance.glsl"
#include "quad.glsl"

// This vertex of the card that faces a way in the world. `card` is its two angles in views, its kind and its radius.
vec3 card_point(vec3 facing, out vec4 card, out vec3 back) {
    vec3 way = rotated(facing, vec4(-rotation.xyz, rotation.w)) / half_size.xyz;
    vec2 angles = vec2(atan(way.x, way.z), max(atan(way.y, length(way.xz)), 0.0));
    mat3 axes = view_axes(angles);
    card = vec4(angles / VIEW_STEPS, floor(half_size.w), 2.0 * fract(half_size.w));
    back = axes[2];
    return axes * vec3((quad_corner() * 2.0 - 1.0) * view_reach(axes, card.w), 0.0);
}
#else
layout(binding = 0) uniform sampler2D impostors;

// The coordinates of a point in one of the views near a card's own, which `lots` choose among, and its mip level.
// Outside that view, the level is below 0.
vec3 on_impostor(vec3 point, vec4 card, vec2 lots) {
    vec2 view = min(floor(card.xy + lots), vec2(9.0, VIEWS.y - 1.0));
    mat3 axes = view_axes(view * VIEW_STEPS);
    vec2 reach = view_reach(axes, card.w), within = (point * axes).xy / reach;
    float level = log2(max(length(dFdx(point)), length(dFdy(point))) * VIEW_SIDE / (2.0 * sqrt(reach.x * reach.y)));
    vec2 square = vec2(mod(view.x + VIEWS.x + 0.5, VIEWS.x) - 0.5, view.y + VIEWS.y * card.z);
    vec2 uv = (square + 0.5 + within * vec2(0.5, -0.5)) / (VIEWS * vec2(2.0, IMPOSTOR_KINDS));
    return vec3(uv, max(abs(within.x), abs(within.y)) < 1.0 ? clamp(level - 0.5, 0.0, 4.5) : -1.0);
}
#endif
