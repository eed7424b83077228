"""Small generated pictures, recordings and archives."""

import io
import wave
import zipfile

import numpy
from PIL import Image, ImageDraw


def picture(text="A picture", form="PNG", size=(640, 360)):
    image = Image.new("RGB", size, "#dfe9f5")
    ImageDraw.Draw(image).text((24, 24), text, fill="black", font_size=28)
    file = io.BytesIO()
    image.save(file, form)
    return file.getvalue()


def recording(seconds=1.0, rate=8000):
    """Quiet noise as WAV, of two bytes a sample, which an archive cannot shrink much."""
    samples = numpy.random.default_rng(1).integers(-200, 200, int(seconds * rate), dtype="<i2")
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(samples.tobytes())
    return file.getvalue()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


_RECORD = """async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 180 });
  const pen = canvas.getContext("2d");
  const stream = canvas.captureStream(0);
  const recorder = new MediaRecorder(stream, { mimeType: "video/webm;codecs=vp8" });
  const parts = [];
  recorder.ondataavailable = ({ data }) => data.size && parts.push(data);
  recorder.start(100);
  // On a busy machine the encoder starts late, so it is the recorded parts that are counted.
  for (let frame = 0; parts.length < 8; frame++) {
    pen.fillStyle = `hsl(${frame * 20} 50% 50%)`;
    pen.fillRect(0, 0, 320, 180);
    stream.getVideoTracks()[0].requestFrame();
    await new Promise((resume) => setTimeout(resume, 125));
  }
  await new Promise((stopped) => ((recorder.onstop = stopped), recorder.stop()));
  return [...new Uint8Array(await new Blob(parts).arrayBuffer())];
}"""


def video(page):
    """About a second of WebM, which Chromium records from a canvas."""
    return bytes(page.evaluate(_RECORD))
