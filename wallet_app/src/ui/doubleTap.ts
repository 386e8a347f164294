// The first tap of a double tap often changes the screen, so the second would activate whichever
// control took the first one's position. This discards the second tap, for every control.

const INTERVAL_MS = 500;
const RADIUS_PIXELS = 20;
const CONTROLS = "button, a[href]";

let lastTap: { x: number; y: number; time: number } | undefined;
const suspendedControls = new Set<HTMLElement>();

/** Whether a control was tapped within the last INTERVAL_MS. */
export const isWithinDoubleTapInterval = () =>
  lastTap !== undefined && Math.abs(Date.now() - lastTap.time) < INTERVAL_MS;

/** Until the interval ends, controls under the tap take no pointer events and show no pressed state. */
function suspendControlsUnderTap() {
  if (!lastTap || !isWithinDoubleTapInterval()) {
    for (const control of suspendedControls) control.style.removeProperty("pointer-events");
    suspendedControls.clear();
    return;
  }
  const control = document.elementFromPoint(lastTap.x, lastTap.y)?.closest<HTMLElement>(CONTROLS);
  if (control) {
    control.style.pointerEvents = "none";
    suspendedControls.add(control);
  }
  requestAnimationFrame(suspendControlsUnderTap);
}

function filterClick(event: MouseEvent) {
  // A keyboard or assistive-technology activation has detail 0.
  if (!event.detail) return;
  const { clientX: x, clientY: y } = event;
  const wasWithinInterval = isWithinDoubleTapInterval();
  const isNearLastTap = lastTap && Math.hypot(x - lastTap.x, y - lastTap.y) <= RADIUS_PIXELS;
  // `detail` counts clicks by the system's own interval, which the user may have lengthened.
  if (isNearLastTap && (wasWithinInterval || event.detail > 1)) {
    event.preventDefault();
    event.stopPropagation();
  } else if (!(event.target instanceof Element && event.target.closest(CONTROLS))) {
    lastTap = undefined;
    return;
  }
  lastTap = { x, y, time: Date.now() };
  if (!wasWithinInterval) requestAnimationFrame(suspendControlsUnderTap);
}

function filterKey(event: KeyboardEvent) {
  lastTap = undefined;
  if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) {
    event.preventDefault();
  }
}

addEventListener("click", filterClick, { capture: true });
addEventListener("keydown", filterKey, { capture: true });
