// What the phone and the display both say about the phone. Its own screen often faces the ceiling.

import { _ } from "../gettext.js";

const TROUBLES = {
  waiting: () => [_("The phone is not filming yet"), _("Tap “Start the camera” on the phone.")],
  locked: () => [_("The phone is locked"), _("Unlock it, and bring the camera page back.")],
  moved: () => [_("The phone was moved"), _("Checking starts again once it is still.")],
  stopped: () => [_("The phone's camera has stopped"), _("Tap “Start the camera” on the phone.")],
  "cut-off": () => [_("The phone is cut off"), _("Check its Wi-Fi and its battery.")],
  slow: () => [_("The network is too slow"), _("Pictures are being lost. Move nearer to the router, or use the phone's hotspot.")],
};

/** Null while all is well. */
export function phoneMessage({ state, aim }) {
  if (state in TROUBLES) {
    const [headline, advice] = TROUBLES[state]();
    return { tone: "notice", headline, lines: [advice] };
  }
  if (!aim) return null;
  const lines = Object.entries(aim.advice).map(([aspect, advice]) => aim[aspect] !== "good" && advice);
  return { tone: "calm", headline: _("Aim the phone"), lines };
}

/** For the display. */
export function displayMessage({ invitation, ...phone }) {
  if (invitation) {
    return { tone: "unwatched", headline: _("Scan this with the phone that will film"), qr: invitation.qr, lines: [
      _("It must be on the same Wi-Fi as this computer."),
      _("The phone warns once that it does not know this device: go on."),
    ] };
  }
  const message = phoneMessage(phone);
  if (!(phone.state in TROUBLES)) return message;
  return { ...message, tone: "unwatched", icon: "unseen", kicker: _("The table is not being watched."), otherPhone: phone.state !== "slow" && _("Use another phone") };
}
