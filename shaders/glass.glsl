// Solids as glass: clear where they face the viewer, dense and bright at the rim, with one glint.
//
// uniform float body        the opacity of a face seen squarely
// uniform vec3 highlight    what the rim of a chosen solid turns towards
// attribute vec4 paint      bytes: a colour, then the role (85 dimmed, 170 ordinary, 255 chosen)

//@ vertex Normal::Dec
//VTK::Normal::Dec
in vec4 paint;
flat out vec4 tone;

//@ vertex Normal::Impl
//VTK::Normal::Impl
tone = paint / 255.0;

//@ fragment Normal::Dec
//VTK::Normal::Dec
flat in vec4 tone;

//@ fragment Light::Impl
vec3 facing = normalize(normalVCVSOutput);
vec3 sight = cameraParallel == 1 ? vec3(0.0, 0.0, 1.0) : normalize(-vertexVC.xyz);
float slant = 1.0 - abs(dot(facing, sight));
float rim = slant * slant;
float lit = 0.5 + 0.5 * dot(facing, vec3(-0.4, 0.6, 0.69));
float glint = 0.4 * pow(max(dot(facing, vec3(-0.22, 0.33, 0.918)), 0.0), 70.0);
float chosen = step(0.9, tone.a), dimmed = step(tone.a, 0.5);
vec3 glass = tone.rgb * (0.55 + 0.5 * lit + 0.25 * rim) + glint;
glass = mix(glass, highlight, 0.75 * chosen * smoothstep(0.25, 0.7, rim));
float cover = min(body + 0.12 * chosen + 0.7 * rim + 0.6 * glint, 1.0);
gl_FragData[0] = vec4(glass, cover * (1.0 - 0.72 * dimmed));
