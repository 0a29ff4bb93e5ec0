#version 450

layout(location = 0) in vec4 shade;

void main() {}
