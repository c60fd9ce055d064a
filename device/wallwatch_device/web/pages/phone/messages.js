// What the phone and the display both say about the phone. Its own screen often faces the ceiling.

import { _ } from "../visitor.js";

const TROUBLES = {
  waiting: () => [_("The phone is not filming yet"), _("Tap “Start the camera” on the phone.")],
  locked: () => [_("The phone is locked"), _("Unlock it, and bring the camera page back.")],
  moved: () => [_("The phone was moved"), _("Checking starts again once it is still.")],
  stopped: () => [_("The phone's camera has stopped"), _("Tap “Start the camera” on the phone.")],
  "cut-off": () => [_("The phone is cut off"), _("Check its Wi-Fi and its battery.")],
  slow: () => [_("The network is too slow"), _("Pictures are being lost. Move nearer to the router, or use the phone's hotspot.")],
};

const ADVICE = {
  "no-walls": () => _("Build the four walls, with the whole table in the picture."),
  "cut-off": () => _("Part of the table is out of view. Centre the camera, or raise it."),
  bottom: () => _("The table runs off the bottom of the picture. Point the camera more that way, or raise it."),
  right: () => _("The table runs off the right of the picture. Point the camera more that way, or raise it."),
  top: () => _("The table runs off the top of the picture. Point the camera more that way, or raise it."),
  left: () => _("The table runs off the left of the picture. Point the camera more that way, or raise it."),
  "too-far": () => _("The tiles are too small. Lower the camera."),
  blurred: () => _("The picture is blurred. Clean the lens, and focus."),
  dark: () => _("It is too dark. Add light."),
  bright: () => _("There is glare. Move or soften the lamp."),
};

/** Null while all is well. */
export function phoneMessage({ state, aim }) {
  if (state in TROUBLES) {
    const [headline, advice] = TROUBLES[state]();
    return { tone: "notice", headline, lines: [advice] };
  }
  if (!aim) return null;
  const faults = [aim.out_of_view.length === 1 ? aim.out_of_view[0] : aim.view, aim.sharpness, aim.light];
  return { tone: "calm", headline: _("Aim the phone"), lines: faults.map((fault) => ADVICE[fault]?.()) };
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
