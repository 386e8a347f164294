"""Detects overlapping and off-screen text."""

_FIND_VIOLATIONS_SCRIPT = """() => {
    const root = document.querySelector("dialog[open]") ?? document.body;
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const boxes = [];
    while (walker.nextNode()) {
        const node = walker.currentNode, text = node.data.trim().slice(0, 30);
        if (!text || node.parentElement.closest("select, .visually-hidden, .toasts")) continue;
        const range = new Range();
        range.selectNode(node);
        for (let {left, right, top, bottom, height} of range.getClientRects()) {
            // A line box is taller than its glyphs.
            [top, bottom] = [top + height / 5, bottom - height / 5];
            // Fixed and sticky elements cover the page by design, so each is its own layer.
            let layer = root;
            for (let parent = node.parentElement; parent !== root; parent = parent.parentElement) {
                const style = getComputedStyle(parent), clip = parent.getBoundingClientRect();
                if (["fixed", "sticky"].includes(style.position)) layer = parent;
                if (style.overflow === "visible") continue;
                [left, right] = [Math.max(left, clip.left), Math.min(right, clip.right)];
                [top, bottom] = [Math.max(top, clip.top), Math.min(bottom, clip.bottom)];
            }
            if (left < right && top < bottom) {
                boxes.push({node, text, layer, left, right, top, bottom});
            }
        }
    }
    const isOverlapping = (first, second) => first.layer === second.layer
        && first.node !== second.node
        && Math.min(first.right, second.right) - Math.max(first.left, second.left) > 1
        && Math.min(first.bottom, second.bottom) - Math.max(first.top, second.top) > 1;
    const violations = boxes.flatMap((box, index) => [
        ...box.left < -1 || box.right > innerWidth + 1 ? [`off screen: ${box.text}`] : [],
        ...boxes.slice(index + 1).filter((other) => isOverlapping(box, other))
            .map((other) => `overlap: ${box.text} / ${other.text}`),
    ]);
    if (document.documentElement.scrollWidth > innerWidth) violations.push("horizontal overflow");
    return violations;
}"""


def set_text_scale(page, percent):
    page.evaluate("(size) => { document.documentElement.style.fontSize = size }", f"{percent}%")


def find_layout_violations(page):
    return page.evaluate(_FIND_VIOLATIONS_SCRIPT)
