import { TextField } from "../ui/Fields";

export function NoteField(props: { value: string; onChange: (note: string) => void }) {
  return (
    <TextField
      label="Note"
      placeholder="What’s it for? (optional)"
      maxLength={280}
      autoComplete="off"
      dir="auto"
      {...props}
    />
  );
}
