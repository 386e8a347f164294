import {
  FileText,
  Gauge,
  Globe,
  Landmark,
  LogOut,
  MessageSquareText,
  Pencil,
  ShieldCheck,
  UserSearch,
} from "lucide-react";
import { useState } from "react";
import { apiHooks, queryClient, type Schemas } from "../api/client";
import { useProfile } from "../api/queries";
import { clearSession } from "../api/session";
import { formatPhoneNumber } from "../lib/format";
import { selectTheme, theme } from "../lib/theme";
import { LegalLinks } from "../shell/Support";
import { Button } from "../ui/Button";
import { Picker, SegmentedControl, SwitchRow } from "../ui/Fields";
import { RenameSheet } from "../ui/RenameSheet";
import { IconAvatar, Row, RowList } from "../ui/Rows";
import { Hero, Screen, Section } from "../ui/Screen";
import { ErrorNotice, Notice, QueryBoundary } from "../ui/States";
import { PictureEditor } from "./PictureEditor";

const THEMES = { system: "System", light: "Light", dark: "Dark" };

export function ProfileScreen() {
  const logOut = apiHooks.useMutation("post", "/v1/auth/logout", { onSuccess: clearSession });
  return (
    <Screen title="Profile">
      <QueryBoundary query={useProfile()} rowCount={6}>
        {(profile) => <ProfileSettings profile={profile} />}
      </QueryBoundary>
      <Section title="Appearance">
        <SegmentedControl
          label="Theme"
          value={theme.useValue()}
          options={THEMES}
          onChange={selectTheme}
        />
      </Section>
      <ErrorNotice error={logOut.error} />
      <Button
        variant="soft"
        icon={LogOut}
        isBusy={logOut.isPending}
        onClick={() => logOut.mutate({})}
      >
        Sign out
      </Button>
      <LegalLinks />
    </Screen>
  );
}

function ProfileSettings({ profile }: { profile: Schemas["Profile"] }) {
  const [isRenaming, setRenaming] = useState(false);
  const updateMutation = apiHooks.useMutation("patch", "/v1/users/me", {
    onSuccess(updatedProfile) {
      queryClient.setQueryData(
        apiHooks.queryOptions("get", "/v1/users/me").queryKey,
        updatedProfile,
      );
      setRenaming(false);
    },
  });
  const updateProfile = (body: Schemas["ProfileChange"]) => updateMutation.mutate({ body });
  const optimisticProfile = {
    ...profile,
    ...(updateMutation.isPending && updateMutation.variables?.body),
  };
  const zones = [...new Set([profile.time_zone, "UTC", ...Intl.supportedValuesOf("timeZone")])];
  return (
    <>
      <Hero avatar={<PictureEditor profile={profile} />} headline={profile.name} tone="name">
        <small>{formatPhoneNumber(profile.phone)}</small>
      </Hero>
      {profile.pending_name && (
        <Notice>
          Support is reviewing your new name, <bdi>{profile.pending_name}</bdi>.{" "}
          <button
            type="button"
            className="link"
            onClick={() => updateProfile({ name: profile.name })}
          >
            Keep my current name
          </button>
        </Notice>
      )}
      <RowList>
        <Row
          onClick={() => setRenaming(true)}
          avatar={<IconAvatar icon={Pencil} />}
          title="Change name"
        />
        <Row
          to="/security"
          avatar={<IconAvatar icon={ShieldCheck} />}
          title="Security and privacy"
        />
        <Row to="/limits" avatar={<IconAvatar icon={Gauge} />} title="Limits" />
        <Row to="/methods" avatar={<IconAvatar icon={Landmark} />} title="Payment methods" />
        <Row to="/statements" avatar={<IconAvatar icon={FileText} />} title="Statements" />
      </RowList>
      <Section title="Preferences">
        <RowList>
          <SwitchRow
            avatar={<IconAvatar icon={MessageSquareText} />}
            title="SMS receipts"
            detail="A text for each payment"
            checked={optimisticProfile.sms_receipts}
            onChange={(sms_receipts) => updateProfile({ sms_receipts })}
          />
          <SwitchRow
            avatar={<IconAvatar icon={UserSearch} />}
            title="Findable by name"
            detail="Strangers see your picture too"
            checked={optimisticProfile.discoverable}
            onChange={(discoverable) => updateProfile({ discoverable })}
          />
        </RowList>
        <Picker
          label="Time zone:"
          value={optimisticProfile.time_zone}
          onChange={(time_zone) => updateProfile({ time_zone })}
          options={zones.map((id) => ({
            id,
            avatar: <IconAvatar icon={Globe} />,
            title: id.replaceAll("_", " "),
          }))}
        />
        {!isRenaming && <ErrorNotice error={updateMutation.error} />}
      </Section>
      {isRenaming && (
        <RenameSheet
          title="Your name"
          name={profile.name}
          lengthMax={80}
          mutation={updateMutation}
          onSave={(name) => updateProfile({ name })}
          onClose={() => {
            setRenaming(false);
            updateMutation.reset();
          }}
        />
      )}
    </>
  );
}
