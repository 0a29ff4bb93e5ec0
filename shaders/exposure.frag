#version 450

layout(binding = 0) uniform sampler2D light;

layout(location = 0) out vec4 out_gain;

const int TAPS = 12;
// A picture whose mean is darker than this is lifted, by a share of the stops that it lacks.
const float DIM = 0.1, ADAPTATION = 0.75, MOST_GAIN = 4.0;

// The mean is of square roots, so that neither a bright sky nor a black one decides it alone.
void main() {
    vec2 sum = vec2(0.0);
    for (int tap = 0; tap < TAPS * TAPS; tap++) {
        vec2 uv = (vec2(tap % TAPS, tap / TAPS) + 0.5) / float(TAPS);
        float brightness = dot(textureLod(light, uv, 0.0).rgb, vec3(0.21, 0.72, 0.07));
        // The middle counts most, and empty space not at all.
        sum += vec2(sqrt(brightness), 1.0) * (0.8 - length(uv - 0.5)) * min(brightness * 2000.0, 1.0);
    }
    float mean = (sum.x + 0.1) / (sum.y + 0.1);
    out_gain = vec4(clamp(pow(DIM / (mean * mean), ADAPTATION), 1.0, MOST_GAIN));
}
