// Cuts `box` into one rectangle for each of `sizes`, with areas in proportion. The sizes are positive and
// falling. A row grows along the shorter side for as long as that makes its worst rectangle more square.
export function treemap(sizes, box) {
  const boxes = [];
  let { x, y, width, height } = box;
  let left = sizes.reduce((sum, size) => sum + size, 0);
  for (let start = 0; start < sizes.length;) {
    const upright = width >= height;
    const [length, room] = upright ? [height, width] : [width, height];
    let end = start;
    let total = 0;
    for (let best = Infinity; end < sizes.length; total += sizes[end++]) {
      const sum = total + sizes[end];
      const shape = (room * sum * sum) / (left * length);
      const worst = Math.max(sizes[start] / shape, shape / sizes[end]);
      if (worst > best) break;
      best = worst;
    }
    const depth = (room * total) / left;
    for (let along = 0; start < end; start++) {
      const part = (length * sizes[start]) / total;
      boxes.push(
        upright
          ? { x, y: y + along, width: depth, height: part }
          : { x: x + along, y, width: part, height: depth },
      );
      along += part;
    }
    if (upright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
    left -= total;
  }
  return boxes;
}
