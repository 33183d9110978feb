"""A simulated visitor: it speaks Streamlit's own protocol to a local server, without a browser's cost."""

import json
import time

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


def _is_last(reply):
    return reply.HasField("script_finished") and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN


class Visitor:
    def __init__(self, address, page="correlation"):
        self.page = page
        self.address, self.http = address, requests.Session()
        self.http.get(f"{address}/_stcore/health", timeout=60)
        self.token = self.http.cookies["_streamlit_xsrf"]
        self.socket = connect(
            f"{address.replace('http', 'ws', 1)}/_stcore/stream",
            subprotocols=["streamlit"],
            max_size=None,
            legacy=True,
        )
        self.states, self.widgets, self.texts, self.alerts = {}, {}, [], []
        self.run()

    def close(self):
        self.socket.close()
        self.http.close()

    @property
    def shown(self):
        assert not self.alerts, self.alerts
        return " ".join(self.texts).replace("\\", "")

    def _receive(self):
        return ForwardMsg.FromString(self.socket.recv(timeout=60))

    def run(self, fragment=""):
        """Rerun with the current widget states, and return the seconds until the page is complete."""
        message, started = BackMsg(), time.perf_counter()
        message.rerun_script.fragment_id, message.rerun_script.page_name = fragment, self.page
        for widget, state in self.states.items():
            message.rerun_script.widget_states.widgets.add(id=widget, **state)
        self.socket.send(message.SerializeToString())
        self.texts = []
        while not _is_last(reply := self._receive()):
            if reply.HasField("new_session"):
                self.session = reply.new_session.initialize.session_id
            if kind := reply.delta.new_element.WhichOneof("type"):
                element = getattr(reply.delta.new_element, kind)
                if kind == "markdown":
                    self.texts.append(element.body)
                elif kind == "exception" or (kind == "alert" and element.format == element.ERROR):
                    self.alerts.append(str(element))
                elif getattr(element, "id", ""):
                    self.widgets[element.id.split("-", 2)[2]] = element.id, reply.delta.fragment_id
        return time.perf_counter() - started

    def upload(self, name, content):
        message = BackMsg(
            file_urls_request={"request_id": "1", "file_names": [name], "session_id": self.session}
        )
        self.socket.send(message.SerializeToString())
        while not (reply := self._receive()).HasField("file_urls_response"):
            pass
        urls = reply.file_urls_response.file_urls[0]
        sent = self.http.put(
            self.address + urls.upload_url,
            files={"file": (name, content)},
            headers={"X-Xsrftoken": self.token},
            timeout=300,
        )
        sent.raise_for_status()
        info = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        return self._change("upload:", file_uploader_state_value={"uploaded_file_info": [info]})

    def slide(self, key, value):
        action = {"value": value, "at": time.time()}
        return self._change(f":{key}", json_value=json.dumps({"action": action}))

    def pick(self, key, label):
        return self._change(f"widget:{key}:", string_value=label)

    def _change(self, key, **state):
        widget, fragment = next(
            one
            for name, one in reversed(self.widgets.items())
            if key.replace("_", "-_") in name or key in name
        )
        self.states[widget] = state
        return self.run(fragment)
