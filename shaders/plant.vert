#version 450
#include "frame.glsl"
#include "air.glsl"
#include "bend.glsl"
#include "clouds.glsl"
#include "model.glsl"
#include "shadows.glsl"
#include "plant.glsl"
#include "wind.glsl"

layout(location = 0) out Surroundings out_around;
// Its alpha is 1 for a leaf.
layout(location = 5) out vec4 out_colour;
layout(location = 6) out vec3 out_normal;
layout(location = 7) out vec3 out_on_shadow_map;
// The third is a factor for the alpha.
layout(location = 8) out vec3 out_uv;

void main() {
    vec3 place = placed(position) + sway(position, colour.a);
    gl_Position = to_clip * vec4(place, 1.0);
    out_around = surroundings(place, position.y);
    out_colour = vec4(model_colour(), colour.a * tint.a);
    out_normal = model_normal();
    out_on_shadow_map = on_shadow_map(place, out_normal);
    out_uv = vec3(uv, mix(1.0, ramp(length(place) / leaves_from - 0.8, 0.4), out_colour.a));
}
