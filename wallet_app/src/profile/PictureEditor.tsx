import { useMutation } from "@tanstack/react-query";
import { Camera } from "lucide-react";
import { useRef, useState } from "react";
import { api, apiHooks, type Schemas } from "../api/client";
import { Button } from "../ui/Button";
import { Avatar } from "../ui/Rows";
import { Sheet } from "../ui/Sheet";
import { ErrorNotice } from "../ui/States";

export function PictureEditor({ profile }: { profile: Schemas["User"] }) {
  const [isOpen, setOpen] = useState(false);
  const fileInput = useRef<HTMLInputElement>(null);
  const handleSuccess = () => setOpen(false);
  const remove = apiHooks.useMutation("delete", "/v1/users/me/picture", {
    onSuccess: handleSuccess,
  });
  const upload = useMutation({
    mutationFn(file: File) {
      const form = new FormData();
      form.set("file", file);
      return api.PUT("/v1/users/me/picture", { body: { file: "" }, bodySerializer: () => form });
    },
    onSuccess: handleSuccess,
  });
  return (
    <>
      <button type="button" className="picture-button" onClick={() => setOpen(true)}>
        <Avatar user={profile} isLarge />
        <Camera />
        <span className="visually-hidden">Change picture</span>
      </button>
      {isOpen && (
        <Sheet title="Your picture" onClose={() => setOpen(false)}>
          <p className="muted">It is cropped to a square, and where it was taken is removed.</p>
          <ErrorNotice error={upload.error ?? remove.error} />
          <input
            ref={fileInput}
            type="file"
            hidden
            accept="image/jpeg,image/png,image/webp,image/heic,.heic"
            onChange={({ target }) => {
              if (target.files?.[0]) upload.mutate(target.files[0]);
              target.value = "";
            }}
          />
          <Button isBusy={upload.isPending} onClick={() => fileInput.current?.click()}>
            Choose a picture
          </Button>
          {profile.picture_url && (
            <Button variant="soft" isBusy={remove.isPending} onClick={() => remove.mutate({})}>
              Remove picture
            </Button>
          )}
        </Sheet>
      )}
    </>
  );
}
