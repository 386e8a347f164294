import { ArrowUpRight } from "lucide-react";

const SYMBOLS = ["$", "€", "₹", "¥", "£", "₦"];

/** A decorative ring of currency symbols. */
export function Illustration() {
  return (
    <div className="illustration" aria-hidden>
      <div>
        <ArrowUpRight />
        {SYMBOLS.map((symbol) => (
          <span key={symbol} data-symbol={symbol} />
        ))}
      </div>
    </div>
  );
}
