import { useState } from "react";
import { Button } from "./Button";
import { Form, TextField } from "./Fields";
import { Sheet } from "./Sheet";
import { ErrorNotice } from "./States";

type Props = {
  title: string;
  name: string;
  lengthMax: number;
  mutation: { isPending: boolean; error: Error | null };
  onSave: (name: string) => void;
  onClose: () => void;
};

export function RenameSheet({ title, name, lengthMax, mutation, onSave, onClose }: Props) {
  const [text, setText] = useState(name);
  return (
    <Sheet title={title} onClose={onClose}>
      <Form onSubmit={() => onSave(text)}>
        <TextField
          label="Name"
          hasInitialFocus
          required
          maxLength={lengthMax}
          value={text}
          onChange={setText}
        />
        <ErrorNotice error={mutation.error} />
        <Button type="submit" isBusy={mutation.isPending}>
          Save
        </Button>
      </Form>
    </Sheet>
  );
}
