import { Moon, Sun } from "lucide-react";
import { getBrandName } from "../api/config";
import { BASE_PATH } from "../lib/navigation";
import { isDark, toggleTheme } from "../lib/theme";
import { IconButton } from "../ui/Button";

export function Brand() {
  return (
    <span className="brand">
      <img src={`${BASE_PATH}/icon.svg`} alt="" />
      {getBrandName()}
    </span>
  );
}

export function ThemeButton() {
  const isDarkTheme = isDark.useValue();
  const label = `Switch to the ${isDarkTheme ? "light" : "dark"} theme`;
  return <IconButton icon={isDarkTheme ? Sun : Moon} label={label} onClick={toggleTheme} />;
}
