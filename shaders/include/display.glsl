// The last step of every fragment shader.
#include "tone.glsl"

// With noise of one level, which hides banding.
vec3 dithered(vec3 colour) {
    float grain = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));
    return colour + (grain - 0.5) / 255.0;
}

// The picture in the water stays linear, since it has yet to be reflected.
vec3 to_picture(vec3 light) {
    return REFLECTED ? light : dithered(tone_mapped(light));
}
