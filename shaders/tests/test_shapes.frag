#version 450

layout(constant_id = 0) const int CHOSEN = 0;

layout(binding = 0) uniform sampler2DArray layers;
layout(binding = 1) uniform samplerCube faces;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform sampler2D encoded;
layout(binding = 4) uniform sampler2DShadow depths;
layout(set = 1, binding = 0) uniform Probe { vec4 place; };

layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 out_colour;

void main() {
    vec4 found[] = {
        texture(layers, place.xyz), texture(faces, place.xyz), texture(volume, place.xyz),
        texture(encoded, place.xy), vec4(texture(depths, place.xyz)),
    };
    out_colour = vec4(found[CHOSEN].rrr, 1.0);
}
