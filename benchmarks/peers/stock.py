"""The stock stack, run in its own environment: stock.py TASK CORES PHOTO... prints JSON."""

import json
import sys
import time

import cv2
import numpy as np


def face_mesh(*, tracking=False):
    import mediapipe

    return mediapipe.solutions.face_mesh.FaceMesh(
        static_image_mode=not tracking, max_num_faces=1 if tracking else 10
    )


def siglip(threads):
    import torch
    import transformers

    torch.set_num_threads(threads)
    model = transformers.SiglipVisionModel.from_pretrained("google/siglip-base-patch16-224").eval()
    return torch.inference_mode()(
        lambda crops: model(torch.from_numpy(crops).permute(0, 3, 1, 2) / 127.5 - 1).pooler_output
    )


def decoded(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)


def landmarks(mesh, picture):
    """Of the largest face, in pixels."""
    faces = [
        [[point.x, point.y] for point in face.landmark]
        for face in mesh.process(picture).multi_face_landmarks
    ]
    return max(np.array(faces) * picture.shape[1::-1], key=lambda points: np.ptp(points[:, 0]))


def score_folder(files, encode):
    """As a user would write it: YuNet by its authors' library, then the encoder on each face."""
    import yuface

    faces = 0
    for picture in map(decoded, files):
        shrink = min(1280 / max(picture.shape), 1)
        small = cv2.resize(picture[:, :, ::-1], None, fx=shrink, fy=shrink)
        percents, boxes, _ = yuface.detect(small)
        crops = [
            cv2.resize(
                cv2.getRectSubPix(picture, (int(2 * h),) * 2, (x + w / 2, y + h / 2)), (224, 224)
            )
            for x, y, w, h in np.array(boxes)[np.array(percents) >= 70] / shrink
        ]
        faces += len(encode(np.array(crops))) if crops else 0
    return faces


def seconds_each(work, items):
    work(items[0])
    started = time.perf_counter()
    for item in items:
        work(item)
    return (time.perf_counter() - started) / len(items)


if __name__ == "__main__":
    task, cores, *paths = sys.argv[1:]
    files = [np.fromfile(path, np.uint8) for path in paths]
    if task == "encoder":
        crops = np.array([cv2.resize(decoded(each), (224, 224)) for each in files[:48]])
        result = 4 / seconds_each(siglip(int(cores)), np.split(crops, 12))
    elif task == "folder":
        encode, started = siglip(int(cores)), time.perf_counter()
        result = [score_folder(files, encode), time.perf_counter() - started]
    elif task == "landmarks":
        mesh = face_mesh()
        result = [landmarks(mesh, decoded(each)).tolist() for each in files]
    elif task == "second-frame-landmarks":
        meshes = ((face_mesh(tracking=True), decoded(each)) for each in files)
        result = [
            [landmarks(mesh, picture) for _ in range(2)][1].tolist() for mesh, picture in meshes
        ]
    else:
        mesh = face_mesh()
        result = 1000 * seconds_each(lambda each: mesh.process(decoded(each)), files * 3)
    print(json.dumps(result))
