// Round, shaded points that fade with depth. Noise is small, faint and behind; a picked row is ringed and in front.
//
// uniform float pointSize   in pixels
// uniform vec3 background
// uniform vec3 highlight
// attribute vec4 paint      bytes: a colour, then the role (0 noise, 85 dimmed, 170 member, 255 picked)

//@ vertex Normal::Dec
in vec4 paint;
flat out vec3 tone;
flat out float picked;

//@ vertex Normal::Impl
// The scene is centred and about two units wide, so a position along the line of sight is its depth cue.
vec3 away = normalize(vec3(MCDCMatrix[0][2], MCDCMatrix[1][2], MCDCMatrix[2][2]));
float haze = 0.45 * smoothstep(-0.9, 1.3, dot(vertexMC.xyz, away));
int role = int(paint.a / 85.0 + 0.5);
picked = float(role == 3);
tone = mix(paint.rgb / 255.0, background, 1.0 - (1.0 - haze) * vec4(0.62, 0.3, 1.0, 1.0)[role]);
gl_PointSize = max(1.0, pointSize * vec4(0.7, 0.8, 1.0, 1.3)[role] * (1.1 - 0.5 * haze) + 3.0 * picked);

//@ vertex PositionVC::Impl
//VTK::PositionVC::Impl
// In perspective, a haze of noise would hide the clusters in it, and a cluster a picked row: so each role has a depth.
float shift = gl_Position.w == 1.0 ? 0.0 : vec4(0.99, 0.9, 0.0, -0.5)[role];
gl_Position.z = mix(gl_Position.z, sign(shift) * gl_Position.w, abs(shift));

//@ fragment Normal::Dec
flat in vec3 tone;
flat in float picked;

//@ fragment Light::Impl
vec2 spot = 2.0 * gl_PointCoord - 1.0;
float reach = dot(spot, spot);
if (reach > 1.0 && pointSize + 3.0 * picked > 2.0) discard;
// Shading a point of a pixel or two would only make it flicker.
float relief = smoothstep(2.0, 6.0, pointSize);
vec3 shaded = tone * mix(1.0, 0.78 + 0.32 * sqrt(max(1.0 - reach, 0.0)), relief);
gl_FragData[0] = vec4(mix(shaded, highlight, picked * step(0.42, reach)), 1.0);
