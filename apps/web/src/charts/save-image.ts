import { download } from '../ui/download.ts';

const SCALE = 2;
const PADDING = 12;

type Pen = CanvasRenderingContext2D;

function outlineOf(shape: SVGElement): Path2D {
  const path = new Path2D(shape.getAttribute('d') ?? undefined);
  if (shape instanceof SVGRectElement) {
    const { x, y, width, height } = shape;
    path.rect(x.baseVal.value, y.baseVal.value, width.baseVal.value, height.baseVal.value);
  } else if (shape instanceof SVGCircleElement) {
    path.arc(shape.cx.baseVal.value, shape.cy.baseVal.value, shape.r.baseVal.value, 0, 2 * Math.PI);
  }
  return path;
}

function paintShape(pen: Pen, shape: SVGGeometryElement, style: CSSStyleDeclaration): void {
  const { e: left = 0, f: top = 0 } = shape.getScreenCTM() ?? {};
  pen.translate(left, top);
  const clipId = /#([^")]+)/.exec(shape.closest('[clip-path]')?.getAttribute('clip-path') ?? '')?.[1];
  const clip = clipId && document.getElementById(clipId)?.firstElementChild;
  if (clip instanceof SVGElement) pen.clip(outlineOf(clip));
  const [outline, opacity] = [outlineOf(shape), pen.globalAlpha];
  if (style.fill !== 'none') {
    pen.fillStyle = style.fill;
    pen.globalAlpha = opacity * Number(style.fillOpacity);
    pen.fill(outline);
  }
  const lineWidth = Number.parseFloat(style.strokeWidth);
  if (style.stroke === 'none' || !lineWidth) return;
  Object.assign(pen, { strokeStyle: style.stroke, lineWidth, lineJoin: 'round' });
  pen.globalAlpha = opacity * Number(style.strokeOpacity);
  pen.setLineDash(style.strokeDasharray.split(',').map(Number.parseFloat).filter(Boolean));
  pen.stroke(outline);
}

/** Word by word, each where the browser put it. */
function paintText(pen: Pen, text: Text, style: CSSStyleDeclaration): void {
  pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  pen.fillStyle = text.parentNode instanceof SVGElement ? style.fill : style.color;
  const range = new Range();
  for (const { 0: word, index } of text.data.matchAll(/\S+/g)) {
    range.setStart(text, index);
    range.setEnd(text, index + word.length);
    const { left, top, width } = range.getBoundingClientRect();
    if (width) pen.fillText(word, left, top + pen.measureText(word).fontBoundingBoxAscent);
  }
}

function paint(pen: Pen, element: Element): void {
  const style = getComputedStyle(element);
  if (element.matches('[data-unsaved], defs') || style.display === 'none') return;
  pen.save();
  pen.globalAlpha *= Number(style.opacity);
  if (element instanceof SVGGeometryElement) paintShape(pen, element, style);
  else if (element instanceof HTMLElement) {
    const { left, top, width, height } = element.getBoundingClientRect();
    pen.fillStyle = style.backgroundColor;
    pen.fillRect(left, top, width, height);
  }
  for (const child of element.childNodes) {
    if (child instanceof Element) paint(pen, child);
    else if (child instanceof Text) paintText(pen, child, style);
  }
  pen.restore();
}

/**
 * Downloads a chart as a PNG, with its title and legend. It is painted shape by shape: the content security policy
 * lets no SVG be loaded as an image, and one that was could not use the page's fonts.
 */
export function saveImage(chart: HTMLElement, title: string): void {
  const { left, top, width, height } = chart.getBoundingClientRect();
  const canvas = document.createElement('canvas');
  canvas.width = (width + 2 * PADDING) * SCALE;
  canvas.height = (height + 2 * PADDING) * SCALE;
  const pen = canvas.getContext('2d');
  if (!pen) return;
  pen.fillStyle = getComputedStyle(chart.closest('.chart-group') ?? chart).backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(SCALE, SCALE);
  pen.translate(PADDING - left, PADDING - top);
  paint(pen, chart);
  const name = title.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  canvas.toBlob((image) => image && download(`rampwise-${name}.png`, image));
}
