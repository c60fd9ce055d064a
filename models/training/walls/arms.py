"""Cuts real hands and forearms out of training photographs: `python -m training.walls.arms PHOTOS WORK`.

`arms.jsonl` has a point on each arm, and SAM 2 finds its outline.
"""

import argparse
import json
from pathlib import Path

import cv2
import numpy as np
import torch
from transformers import Sam2Model, Sam2Processor

from training.table.fit import in_bfloat16

TEACHER = "facebook/sam2.1-hiera-tiny"
POINTS = Path(__file__).with_name("arms.jsonl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    processor, teacher = Sam2Processor.from_pretrained(TEACHER), Sam2Model.from_pretrained(TEACHER)
    for number, line in enumerate(map(json.loads, POINTS.read_text().splitlines())):
        picture = np.asarray(cv2.imread(str(given.photos / line["image"])))
        prompt = processor(
            images=picture[..., ::-1].copy(),
            input_points=[[line["points"]]],
            input_labels=[[[1] * len(line["points"])]],
            return_tensors="pt",
        )
        with torch.no_grad(), in_bfloat16():
            masks = teacher(**prompt, multimask_output=False).pred_masks.float()
        mask = processor.post_process_masks(masks, prompt["original_sizes"])[0][0, 0].numpy().astype(np.uint8)
        x, y, wide, high = cv2.boundingRect(mask)
        opacity = cv2.GaussianBlur(cv2.erode(255 * mask, np.ones((3, 3))), (0, 0), 1)
        cut = np.dstack([picture, opacity])[y : y + high, x : x + wide]
        cv2.imwrite(str(given.work / f"arm-{number:02}.png"), cut)


if __name__ == "__main__":
    main()
