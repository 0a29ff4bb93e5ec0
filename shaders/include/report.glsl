// For the tests: shows up to 16 words as a row of 32 points, two bytes to each.
layout(constant_id = 0) const int CHOSEN = 0;
layout(location = 0) out vec4 shade;

void report(uvec4 words) {
    int point = gl_InstanceIndex;
    gl_Position = vec4((float(point) + 0.5) / 16.0 - 1.0, 0.0, 0.5, 1.0);
    gl_PointSize = 1.0;
    shade = unpackUnorm4x8(words[point / 2 % 4] >> (point % 2 * 16));
}
