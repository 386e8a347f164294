/** Downloads `content` as `filename`. A plain link cannot send the Authorization header. */
export function saveFile(content: Blob | undefined, filename: string) {
  if (!content) return;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = filename;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
