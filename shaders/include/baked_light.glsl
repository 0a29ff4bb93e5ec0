// Light in 8 bits a channel. The square root spends most of the levels on dark tones, as sRGB does.

// A little more than snow gives back when it faces the sun.
const float BRIGHTEST_LIGHT = 1.6;

vec3 encode_light(vec3 light) {
    return sqrt(light / BRIGHTEST_LIGHT);
}

vec3 decode_light(vec3 stored) {
    return stored * stored * BRIGHTEST_LIGHT;
}
