// The last step of every fragment shader.
#include "tone.glsl"

// Fast quality draws straight to the canvas. High quality leaves the tone map to a later pass.
vec3 to_picture(vec3 light) {
    return FAST ? dithered(tone_mapped(light), gl_FragCoord.xy) : light;
}
