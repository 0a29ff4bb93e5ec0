#version 450

layout(constant_id = 0) const uint STEPS = 1;

layout(location = 0) in vec2 place;
layout(location = 0) out vec4 out_colour;

// Four oscillators, at two fused multiply-adds a step each. They never amplify rounding, so every
// device draws the same rings, and one that left steps out would draw others.
void main() {
    vec4 turn = length(place) * vec4(9.0, 11.0, 13.0, 15.0) / float(STEPS);
    vec4 x = vec4(1.0);
    vec4 y = vec4(0.0);
    for (uint i = 0; i < STEPS; i += 4) {
        x = fma(y, -turn, x); y = fma(x, turn, y);
        x = fma(y, -turn, x); y = fma(x, turn, y);
        x = fma(y, -turn, x); y = fma(x, turn, y);
        x = fma(y, -turn, x); y = fma(x, turn, y);
    }
    out_colour = vec4(0.5 + 0.5 * x.rgb, 0.2 + 0.1 * x.a);
}
