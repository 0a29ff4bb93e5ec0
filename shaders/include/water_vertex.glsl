// What the sea's vertices and the rivers' have in common: water.frag's inputs.
layout(location = 0) out vec2 out_atlas_uv;
layout(location = 1) out vec3 out_ground;
layout(location = 2) out vec3 out_transmittance;
layout(location = 3) out vec3 out_inscatter;
layout(location = 4) flat out vec4 out_atlas_bounds;
layout(location = 5) out vec3 out_place;
// The flow along x and z, the surface's height, and the share of it that is really water.
layout(location = 6) out vec4 out_stream;

void emit(vec3 point, vec3 place, vec2 flow, float share) {
    gl_Position = clip_of(point, place);
    out_place = place;
    out_atlas_uv = tile.xy + point.xz * tile.zw;
    out_atlas_bounds = vec4(tile.xy, tile.xy + chunk_extent() * tile.zw);
    out_ground = ground_of(point);
    out_stream = vec4(flow, point.y, share);
    // A mesh may stand a pixel or two above shallows. Drawing the water that much nearer leaves the
    // shore to the tile.
    gl_Position.z *= 1.0 + min(0.004 * length(out_ground) / abs(out_ground.y), 0.02);
    haze(place, point.y * true_scale, out_transmittance, out_inscatter);
}
