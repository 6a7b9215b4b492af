// The report's 3-D view. It draws only when something changes, and a user's text goes in only as text.
"use strict";

const byId = (id) => document.getElementById(id);
const views = JSON.parse(byId("views").textContent);
const canvas = byId("stage").querySelector("canvas");

// Keeping the drawing lets the view be printed, and saved as a picture.
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true, preserveDrawingBuffer: true });
byId("fallback").hidden = true;

const camera = new THREE.PerspectiveCamera(28, 1, 0.01, 100);
camera.up.set(0, 0, 1);
const lamp = new THREE.DirectionalLight(0xffffff, 2.2);
lamp.position.set(-1, 2, 3);
camera.add(lamp, lamp.target);
const scene = new THREE.Scene().add(camera, new THREE.AmbientLight(0xffffff, 1.1));
const controls = new THREE.OrbitControls(camera, canvas);
controls.listenToKeyEvents(canvas);

const disc = discTexture();
const built = new Map();
let shown = null;

function discTexture() {
  const image = Object.assign(document.createElement("canvas"), { width: 32, height: 32 });
  const pen = image.getContext("2d");
  pen.fillStyle = "#fff";
  pen.arc(16, 16, 15, 0, 2 * Math.PI);
  pen.fill();
  return new THREE.CanvasTexture(image);
}

function unpack(text, Kind) {
  return new Kind(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer);
}

function geometryOf(positions) {
  return new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(positions, 3));
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** A cluster's rows and solid, or the noise's rows. */
function groupOf(part, size, opacity) {
  const look = { color: part.colour, size, opacity, map: disc, sizeAttenuation: false, transparent: true, depthWrite: false };
  const points = new THREE.Points(geometryOf(unpack(part.points, Float32Array)), new THREE.PointsMaterial(look));
  const group = new THREE.Group().add(points);
  if (part.faces) {
    const surface = geometryOf(unpack(part.vertices, Float32Array));
    surface.setIndex(new THREE.BufferAttribute(unpack(part.faces, Uint32Array), 1)).computeVertexNormals();
    const glass = new THREE.MeshLambertMaterial({ color: part.colour, transparent: true, depthWrite: false });
    group.add(Object.assign(new THREE.Mesh(surface, glass), { renderOrder: 1 }));
  }
  return group;
}

function legendButton(part, group) {
  const button = element("button", part.name);
  const swatch = element("span", "", "swatch");
  swatch.style.background = part.colour;
  button.prepend(swatch);
  button.ariaPressed = true;
  button.onclick = () => {
    button.ariaPressed = group.visible = !group.visible;
    draw();
  };
  return button;
}

/** The box's twelve edges, each as its axis and its two ends. */
function edgesOf(reach) {
  return [0, 1, 2].flatMap((axis) =>
    [[-1, -1], [-1, 1], [1, -1], [1, 1]].map((sides) => ({
      axis,
      ends: [-1, 1].map((end) => new THREE.Vector3(...[...sides.slice(0, axis), end, ...sides.slice(axis)]).multiply(reach)),
    })),
  );
}

function build(view) {
  const parts = [...view.parts, view.noise];
  const rows = parts.reduce((sum, part) => sum + part.points.length / 16, 0);
  const size = Math.min(6, Math.max(1.8, 24 / rows ** 0.24));
  const groups = parts.map((part) => (part === view.noise ? groupOf(part, 0.8 * size, 0.5) : groupOf(part, size, 0.9)));
  const reach = new THREE.Vector3(...[0, 1, 2].map((axis) => view.axes[axis]?.reach ?? 0));
  const edges = edgesOf(reach);
  const box = new THREE.LineSegments(
    new THREE.BufferGeometry().setFromPoints(edges.flatMap((edge) => edge.ends)),
    new THREE.LineBasicMaterial({ color: 0x39414f }),
  );
  const root = new THREE.Group().add(box);
  groups.forEach((group) => root.add(group));
  return {
    root,
    reach,
    edges,
    buttons: parts.map((part, index) => legendButton(part, groups[index])),
    labels: view.axes.map((axis) => [element("span", axis.from), element("span", axis.name, "axis"), element("span", axis.to)]),
  };
}

function onScreen(point) {
  const { x, y, z } = point.clone().project(camera);
  return { x: ((1 + x) / 2) * canvas.clientWidth, y: ((1 - y) / 2) * canvas.clientHeight, behind: z > 1 };
}

/** An axis is labelled beside its lowest edge on the screen, or its leftmost if it stands upright. */
function placeLabels(labels, axis) {
  const along = (edge, share) => onScreen(edge.ends[0].clone().lerp(edge.ends[1], share));
  const edges = shown.edges.filter((edge) => edge.axis === axis);
  const [start, stop] = [along(edges[0], 0), along(edges[0], 1)];
  const upright = Math.abs(stop.y - start.y) > 3 * Math.abs(stop.x - start.x);
  const outwards = (edge) => (upright ? -along(edge, 0.5).x : along(edge, 0.5).y);
  const edge = edges.reduce((best, other) => (outwards(other) > outwards(best) ? other : best));
  const side = upright ? -1 : Math.sign(Math.round(along(edge, 0.5).x - onScreen(new THREE.Vector3()).x));
  labels.forEach((label, index) => {
    const at = along(edge, index / 2);
    // A label at an end leans inwards, to keep clear of the next axis's.
    const lean = upright ? 0 : (1 - index) * Math.sign(stop.x - start.x);
    label.hidden = at.behind;
    label.style.left = `${at.x + (index === 1 || upright ? side : lean) * (label.offsetWidth / 2 + 8)}px`;
    label.style.top = `${at.y + (upright ? (1 - index) * Math.sign(stop.y - start.y) * 8 : 18)}px`;
  });
}

function draw() {
  shown.root.traverse((object) => {
    if (object.isPoints) object.visible = byId("points").checked;
    if (object.isMesh) {
      object.visible = byId("solids").checked;
      object.material.opacity = byId("points").checked ? 0.38 : 1;
      object.material.depthWrite = !byId("points").checked;
    }
  });
  renderer.render(scene, camera);
  shown.labels.forEach(placeLabels);
}

function resetView() {
  const direction = shown.reach.z ? new THREE.Vector3(0.55, -0.75, 0.38) : new THREE.Vector3(0, -0.001, 1);
  const radius = shown.reach.z ? 1.02 * shown.reach.length() : 1.2;
  camera.position.copy(direction.setLength(radius / Math.sin((camera.fov * Math.PI) / 360) / Math.min(1, camera.aspect)));
  controls.target.set(0, 0, 0);
  controls.update();
  draw();
}

function fitCanvas() {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
  camera.aspect = canvas.clientWidth / canvas.clientHeight;
  camera.updateProjectionMatrix();
}

function show() {
  const view = views[byId("step").selectedIndex];
  if (!built.has(view)) built.set(view, build(view));
  if (shown) scene.remove(shown.root);
  shown = built.get(view);
  scene.add(shown.root);
  byId("legend").replaceChildren(...shown.buttons);
  byId("labels").replaceChildren(...shown.labels.flat());
  byId("caption").textContent = view.caption;
  resetView();
}

fitCanvas();
show();
controls.addEventListener("change", draw);
byId("step").onchange = show;
byId("reset").onclick = resetView;
byId("solids").onchange = byId("points").onchange = draw;
new ResizeObserver(() => {
  fitCanvas();
  draw();
}).observe(canvas);
