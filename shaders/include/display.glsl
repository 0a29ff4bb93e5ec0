// The last step of every fragment shader.
#include "tone.glsl"

// Fast quality draws straight to the canvas. High quality leaves the tone map to a later pass.
vec3 to_picture(vec3 light) {
    return FAST ? dithered(tone_mapped(light), gl_FragCoord.xy) : light;
}

// At high quality a pixel's alpha is the share of its light that ambient occlusion may dim.
float sky_share(vec3 from_sky, vec3 all) {
    return FAST ? 1.0 : from_sky.g / (all.g + 1e-6);
}
